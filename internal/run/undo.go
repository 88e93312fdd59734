package run

import "github.com/landrail/landrail/internal/base/fault"

// Undo takes a landing back. A commit is recorded first as an intent, and again once the branch has it.
type Undo struct {
	// Commit reverts the landing. It is "" for a landing that was applied to the working files.
	Commit string `json:"commit,omitempty"`
	// From is the branch's tip before Commit.
	From string `json:"from,omitempty"`
	Done bool   `json:"done,omitempty"`
}

func (Undo) admit(s State) error { return s.MayUndo() }

func (e Undo) fold(s *State) { s.Undo = &e }

func (e Undo) trees(treeMap) Event { return e }

// Undone reports whether the run has landed, and the landing has been taken back.
func (s State) Undone() bool { return s.Undo != nil && s.Undo.Done }

// MayUndo refuses unless the run has a landing that still stands.
func (s State) MayUndo() error {
	status := fault.VerbStatus.On(s.Run)
	switch {
	case s.Status != StatusLanded:
		return fault.New(fault.WrongState, "run %s is %s, so it has no landing to undo", s.Run, s.Status).ThenDo(status)
	case s.Undone():
		return fault.New(fault.WrongState, "the landing of run %s has already been undone", s.Run).ThenDo(status)
	}
	return nil
}
