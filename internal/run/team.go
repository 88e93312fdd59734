package run

import (
	"bytes"
	"reflect"
)

// ByWorker reports whether a team's worker may record event. A worker may record what
// Next asks for, the outcome of that, or a failure. Every other event is the person's.
func ByWorker(s State, event Event) bool {
	switch e := event.(type) {
	case Prepared:
		return e.Candidate == nil
	case Checked:
		checks := len(s.Terms.Checks)
		complete := len(e.Results) == checks || checks == 0 && e.FailedSetup() != nil
		ofTheStep := s.Pending != nil && (e.Tree == s.Pending.Tree || e.Candidate != nil)
		return e.Unfinished || ofTheStep && complete && len(e.Allowed) == 0
	case Called, Saved, Waited, Mutated:
		return true
	case Began:
		return storedAlike(Next(s), e)
	case Halted:
		next, halts := Next(s).(Halted)
		expected := halts && next.Status == e.Status && (next.Fault == nil) == (e.Fault == nil)
		failed := (e.Status == StatusFailed || e.Status == StatusStopped) && e.Fault != nil
		return expected || failed
	case Decided:
		return e.ByPolicy
	}
	return false
}

// storedAlike reports whether two events have the same type and the same stored body.
func storedAlike(a, b Event) bool {
	_, first, _ := Encode(a) // An event that cannot be stored has no body.
	_, second, _ := Encode(b)
	return reflect.TypeOf(a) == reflect.TypeOf(b) && first != nil && bytes.Equal(first, second)
}
