package run

import (
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/workspace"
)

// Dequeued means that a queued run's turn has come.
type Dequeued struct {
	// Base is set for a run that followed another, and replaces the one in its terms.
	Base *workspace.Base `json:"base,omitempty"`
}

func (e Dequeued) fold(s *State) {
	if e.Base != nil {
		s.Terms.Base = *e.Base
		s.Mirrored = e.Base.Tree
		s.Candidate = Candidate{Tree: e.Base.Tree}
		if s.WorkItem != nil {
			task := *s.WorkItem
			task.From, s.WorkItem = e.Base.Tree, &task
		}
	}
	s.Status = StatusRunning
	s.Unattended = true
	s.Follows = ""
}

func (s State) admitTurn(e Dequeued) error {
	if s.Status != StatusQueued || (e.Base != nil) != (s.Follows != "") {
		return outOfOrder(e)
	}
	return nil
}

// MayBeFollowed refuses once no wait for this run could end in a commit, unless a person steps in.
func (s State) MayBeFollowed() *fault.Error {
	refuse := func(why string) *fault.Error {
		return fault.New(fault.PredecessorEnded, "this run is to follow run %s, which %s", s.Run, why)
	}
	const anew = "landrail run GOAL, without --after"
	switch {
	case s.Terms.Kind != KindChange:
		return refuse("is a " + string(s.Terms.Kind) + " and lands nothing").Then(anew)
	case s.Terms.Base.Dirty, s.Status == StatusLanded && s.Landing.Commit == "":
		return refuse("lands in the working files and in no commit").Then(anew)
	case s.Status == StatusRejected:
		return refuse("was rejected").Then(anew)
	case s.Status == StatusFailed, s.Status == StatusStopped:
		return refuse("has "+string(s.Status)+"; go on with that one first").Then("landrail status %s", s.Run)
	}
	return nil
}
