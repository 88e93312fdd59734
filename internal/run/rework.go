package run

import (
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
)

// ResolveNote is the revision that sends a conflict back to the implementer.
const ResolveNote = "The branch has moved, and this change was merged onto it. Resolve the conflicts so that both " +
	"sides keep their intent, make the checks pass, and change nothing else."

// MayRework refuses unless the person can trim the candidate, or merge it with its branch.
func (s State) MayRework() error {
	switch err := s.requireOpen(); {
	case s.Terms.Kind != KindChange:
		return s.readOnlyFault()
	case err != nil:
		return err
	case s.Unsaved():
		return s.unsavedFault()
	case !s.Changed():
		return fault.New(fault.NoChange, "run %s has no change", s.Run).ThenDo(fault.VerbStatus.On(s.Run))
	}
	return nil
}

// Trimmed is the candidate after the person has dropped part of it.
type Trimmed struct {
	Candidate Candidate `json:"candidate"`
}

func (Trimmed) admit(s State) error { return s.MayRework() }

func (e Trimmed) fold(s *State) {
	s.save(&e.Candidate, "")
	s.startRound()
	s.takeOver()
	s.Pending = nil
	s.asking = false
	s.restored = e.Candidate.Tree // A fix would put back what the person has dropped.
	s.addVersions("")
}

func (e Trimmed) trees(to treeMap) Event {
	e.Candidate = *e.Candidate.mapTrees(to)
	return e
}

// Conflicted is the candidate merged onto its branch, with conflict markers. It is
// recorded together with the [Revised] that has the implementer continue from it.
type Conflicted struct {
	Onto      repo.Base `json:"onto"`
	Candidate Candidate `json:"candidate"`
	Conflicts []string  `json:"conflicts"`
}

func (e Conflicted) admit(s State) error {
	if len(e.Conflicts) == 0 { // A clean merge could land, and this one has not been checked.
		return outOfOrder(e)
	}
	return s.MayRework()
}

func (e Conflicted) fold(s *State) {
	Rebased{From: s.Candidate.Tree, Onto: e.Onto, Candidate: e.Candidate, Conflicts: e.Conflicts}.fold(s)
}

func (e Conflicted) trees(to treeMap) Event {
	e.Candidate = *e.Candidate.mapTrees(to)
	e.Onto.Tree = to(e.Onto.Tree)
	return e
}
