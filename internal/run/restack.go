package run

import (
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
)

// Carries reports whether other runs can stand on the candidate: the work on it is done, and it could be accepted.
func (s State) Carries() bool {
	return s.Terms.Kind == KindChange && !s.Status.AtWork() && s.Status != StatusRejected && s.WorkItem == nil &&
		s.Obstacle(true) == nil
}

// MayCarry refuses to start a run on this one's candidate.
func (s State) MayCarry() *fault.Error {
	refuse := func(why string) *fault.Error {
		return fault.New(fault.WrongState, "no run can start on run %s, which %s", s.Run, why)
	}
	const startAnother = "landrail run GOAL, without --on"
	switch {
	case s.Terms.Kind != KindChange:
		return refuse("is a " + string(s.Terms.Kind) + " and makes no change").Then(startAnother)
	case s.Terms.Base.Dirty, s.Terms.InPlace, s.Status == StatusLanded && s.Landing.Commit == "":
		return refuse("lands in the working files and in no commit").Then("landrail run --dirty GOAL")
	case s.Status == StatusRejected:
		return refuse("was rejected").ThenDo(fault.VerbRestore.On(s.Run))
	case s.Status.AtWork():
		return refuse("is still at work").ThenDo(fault.VerbLogs.On(s.Run, "-f"))
	case !s.Carries():
		return refuse("has no checked and reviewed candidate").ThenDo(fault.VerbStatus.On(s.Run))
	}
	return nil
}

// BaseAbove returns the base of a run that stands on the candidate.
func (s State) BaseAbove() repo.Base {
	base := s.Terms.Base
	base.Tree, base.Stacked = s.Candidate.Tree, true
	return base
}

// NeedsRestack reports whether lower has a newer candidate that this run must be merged onto.
func (s State) NeedsRestack(lower State) bool {
	return s.Stacked() && s.requireOpen() == nil && !s.StandsOn(lower) && lower.Carries()
}

// StaleFault explains why a run that needs a restack can neither be accepted nor land.
func (s State) StaleFault() *fault.Error {
	const format = "run %s has a new candidate, and run %s has not been merged onto it and checked again yet"
	return fault.New(fault.CandidateChanged, format, s.Terms.On, s.Run).ThenDo(fault.VerbResume.On(s.Run))
}

// Restacked moves a run onto the new candidate of the run below it, and puts it back to work.
type Restacked struct {
	Onto repo.Base `json:"onto"`
	// Candidate is the merged tree. It has conflict markers if there are Conflicts.
	Candidate Candidate `json:"candidate"`
	Conflicts []string  `json:"conflicts,omitempty"`
}

func (e Restacked) admit(s State) error {
	switch {
	case !s.Stacked() || !e.Onto.Stacked:
		return outOfOrder(e)
	case s.Unsaved():
		return s.unsavedFault()
	}
	return s.requireOpen()
}

func (e Restacked) fold(s *State) {
	asides := s.Candidate.Asides
	s.moveToBase(e.Onto)
	s.noteSecrets(e.Onto.Tree, e.Candidate)
	s.Candidate = e.Candidate
	s.Candidate.Asides = asides
	s.Pending = nil
	if s.WorkItem != nil || len(e.Conflicts) > 0 {
		item := WorkItem{Reason: ForRevision}
		if s.WorkItem != nil {
			item = *s.WorkItem
		}
		item.From, item.Conflicts = e.Candidate.Tree, union(item.Conflicts, e.Conflicts...)
		s.WorkItem = &item
	}
	// An open question or a failed call still waits for the person, so this is less than a whole new round.
	s.Work.startRound()
	s.Delivery.startRound()
	s.setRunning()
	s.beforeEdit = savedStatus{status: s.Status}
	if s.WorkItem == nil {
		s.addVersions(s.lastAuthor())
	}
}

func (e Restacked) trees(to treeMap) Event {
	e.Onto.Tree = to(e.Onto.Tree)
	e.Candidate = *e.Candidate.mapTrees(to)
	return e
}

// lastAuthor returns the implementer of the latest version, or "" for the person.
func (s State) lastAuthor() string {
	if version := last(s.Versions, func(v Version) bool { return v.Aside == nil }); version != nil {
		return version.Agent
	}
	return ""
}
