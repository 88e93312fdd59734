package landqueue

import (
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/base/codec"
	"github.com/landrail/landrail/internal/base/fault"
)

// An Event is something that happened to a queue.
type Event interface {
	allowed(State) bool
	fold(*State)
}

// Kinds gives each event the name under which the journal stores it.
var Kinds = codec.Kinds[Event]{
	"landings.opened":   Opened{},
	"landings.began":    Began{},
	"landings.landed":   Landed{},
	"landings.split":    Split{},
	"landings.aside":    SteppedAside{},
	"landings.halted":   Halted{},
	"landings.resumed":  Resumed{},
	"landings.finished": Finished{},
}

// Apply returns the state after an event.
func Apply(s State, event Event) State {
	s.Entries = slices.Clone(s.Entries)
	event.fold(&s)
	return s
}

// Admit refuses an event that cannot follow the state.
func Admit(s State, event Event) error {
	if !event.allowed(s) {
		return fmt.Errorf("landing queue %s cannot record %T now", s.ID, event)
	}
	return nil
}

// Opened is a queue's first event.
type Opened struct {
	ID      string  `json:"id"`
	Entries []Entry `json:"entries"`
}

func (Opened) allowed(s State) bool { return s.Status == "" }

func (e Opened) fold(s *State) {
	*s = State{ID: e.ID, Status: Running, Entries: e.Entries, window: MaxBatch}
}

// Began is the intent to perform a step. After a crash, the step begins again.
type Began struct {
	Step Step `json:"step"`
}

func (e Began) allowed(s State) bool { return s.Status == Running && leads(e.Step.Runs, s.Waiting()) }

func (e Began) fold(s *State) { s.Pending = &e.Step }

// leads reports whether all begins with some, which is not empty.
func leads(some, all []string) bool {
	return len(some) > 0 && len(some) <= len(all) && slices.Equal(some, all[:len(some)])
}

// Landed means that the first runs of the step are on their branch.
type Landed struct {
	Runs []string `json:"runs"`
}

func (e Landed) allowed(s State) bool { return s.Pending != nil && leads(e.Runs, s.Pending.Runs) }

func (e Landed) fold(s *State) {
	for _, id := range e.Runs {
		s.Entries[s.index(id)].Landed = true
	}
	s.Pending = nil
	s.suspects = max(s.suspects-len(e.Runs), 0)
	s.window = min(2*s.window, MaxBatch)
}

// Split means that the first runs of the step could not land together, and that none of them has landed.
type Split struct {
	Runs []string `json:"runs"`
}

func (e Split) allowed(s State) bool {
	return s.Pending != nil && len(e.Runs) > 1 && leads(e.Runs, s.Pending.Runs)
}

func (e Split) fold(s *State) {
	s.Pending = nil
	s.suspects = len(e.Runs)
}

// SteppedAside means that a run leaves the queue without landing.
type SteppedAside struct {
	Run string       `json:"run"`
	Why *fault.Error `json:"why"`
}

func (e SteppedAside) allowed(s State) bool {
	return s.Status == Running && e.Why != nil && slices.Contains(s.Waiting(), e.Run)
}

func (e SteppedAside) fold(s *State) {
	s.Entries[s.index(e.Run)].Aside = e.Why
	// The branch itself may be at fault, and then every batch would fail too. So the next run goes alone.
	if s.suspects > 0 {
		s.window = 1
	}
	s.Pending = nil
	s.suspects = 0
}

// Halted means that an interrupt or an error has ended the work for now.
type Halted struct {
	Fault *fault.Error `json:"fault"`
}

// Halt makes the event for work that cause ends.
func Halt(s State, cause error) Event {
	why := fault.From(cause)
	const format = "landing queue %s stopped before its end: %s"
	return Halted{Fault: fault.New(why.Code, format, s.ID, why.Message).Then("landrail land --queue %s", s.ID)}
}

func (Halted) allowed(s State) bool { return s.Status == Running }

func (e Halted) fold(s *State) { s.Status, s.Fault, s.Pending = Stopped, e.Fault, nil }

// Resumed takes up a stopped queue again.
type Resumed struct{}

func (Resumed) allowed(s State) bool { return s.Status == Stopped }

func (Resumed) fold(s *State) { s.Status, s.Fault = Running, nil }

// Finished means that every run has landed or stepped aside.
type Finished struct{}

func (Finished) allowed(s State) bool { return s.Status == Running && len(s.Waiting()) == 0 }

func (Finished) fold(s *State) { s.Status = Done }
