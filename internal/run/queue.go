package run

import (
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
)

// Dequeued means that a queued run's turn has come.
type Dequeued struct {
	// Base is set for a run that followed another, and replaces the one in its terms.
	Base *repo.Base `json:"base,omitempty"`
}

func (e Dequeued) admit(s State) error {
	if s.Status != StatusQueued || (e.Base != nil) != (s.Follows != "") {
		return outOfOrder(e)
	}
	return nil
}

func (e Dequeued) fold(s *State) {
	if e.Base != nil {
		s.Terms.Base = *e.Base
		s.Mirrored = e.Base.Tree
		s.Candidate = Candidate{Tree: e.Base.Tree}
		if s.WorkItem != nil {
			item := *s.WorkItem
			item.From = e.Base.Tree
			s.WorkItem = &item
		}
	}
	s.Status = StatusRunning
	s.Unattended = true
	s.Follows = ""
}

func (e Dequeued) trees(to treeMap) Event {
	if e.Base != nil {
		base := *e.Base
		base.Tree = to(base.Tree)
		e.Base = &base
	}
	return e
}

// MayBeFollowed refuses if a run that waits for this one's commit would wait
// forever, or until a person steps in.
func (s State) MayBeFollowed() *fault.Error {
	refuse := func(why string) *fault.Error {
		return fault.New(fault.PredecessorEnded, "this run is to follow run %s, which %s", s.Run, why)
	}
	const startAnother = "landrail run GOAL, without --after"
	switch {
	case s.Terms.Kind != KindChange:
		return refuse("is a " + string(s.Terms.Kind) + " and lands nothing").Then(startAnother)
	case s.Terms.Base.Dirty, s.Status == StatusLanded && s.Landing.Commit == "":
		return refuse("lands in the working files and in no commit").Then(startAnother)
	case s.Status == StatusRejected:
		return refuse("was rejected").Then(startAnother)
	case s.Status == StatusFailed, s.Status == StatusStopped:
		return refuse("has " + string(s.Status) + "; continue that one first").ThenDo(fault.VerbStatus.On(s.Run))
	}
	return nil
}
