package run

import "fmt"

// An Event is one fact in a run's journal. Stored events are a released
// format: a field may be added, but never renamed or given a new meaning.
type Event interface {
	// admit says why the event may not be recorded in s, or returns nil.
	admit(s State) error
	// fold records the event in s. It must accept whatever a release has stored.
	fold(s *State)
	// trees returns a copy of the event in which every tree id has been passed through to.
	trees(to treeMap) Event
}

// Admit says why event may not be recorded in state s, or returns nil. The
// engine asks before every write, so these rules hold whoever the caller is.
func Admit(s State, event Event) error {
	_, isStart := event.(Started)
	if !isStart && s.Status == "" {
		return outOfOrder(event)
	}
	return event.admit(s)
}

// Apply returns the state after event.
func Apply(s State, event Event) State {
	event.fold(&s)
	return s
}

func outOfOrder(event Event) error { return fmt.Errorf("%T out of order", event) }
