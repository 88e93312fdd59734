package run

import "github.com/landrail/landrail/internal/base/fault"

// Mirrored means that an in-place run has copied its change, up to this tree, into the user's checkout.
type Mirrored struct {
	Tree string `json:"tree"`
}

func (e Mirrored) admit(s State) error { return s.admitEnd(e) }

func (e Mirrored) fold(s *State) {
	s.Pending = nil
	s.Mirrored = e.Tree
}

func (e Mirrored) trees(to treeMap) Event {
	e.Tree = to(e.Tree)
	return e
}

// mayMirror reports whether the candidate may be copied into the user's checkout.
func (s State) mayMirror() bool { return s.Terms.InPlace && s.violation() == nil }

// MirrorBase returns the tree that the checkout held before an in-place run edited it.
func (s State) MirrorBase() string {
	if version := s.Version(s.Mirrored); version != nil {
		return version.Base.Tree
	}
	return s.Mirrored
}

// Reverted means that an in-place run's edits have been taken out of the user's checkout.
type Reverted struct{}

func (Reverted) admit(s State) error { return s.MayRevert() }

func (Reverted) fold(s *State) { s.Mirrored = s.MirrorBase() }

func (e Reverted) trees(treeMap) Event { return e }

// MayRevert refuses unless the checkout has edits from an in-place run that have not landed in a commit.
func (s State) MayRevert() error {
	switch {
	case !s.Terms.InPlace:
		return fault.New(fault.WrongState, "run %s was not started with --in-place, so it overwrote nothing", s.Run).
			ThenDo(fault.VerbStatus.On(s.Run))
	case s.Landing != nil && s.Landing.Commit != "":
		return fault.New(fault.WrongState, "the change of run %s is in a commit", s.Run).
			Then("git revert %s", Short(s.Landing.Commit))
	case s.Mirrored == s.MirrorBase():
		return fault.New(fault.WrongState, "your checkout has no edits of run %s", s.Run).
			ThenDo(fault.VerbStatus.On(s.Run))
	}
	return nil
}
