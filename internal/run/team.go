package run

import (
	"bytes"
	"reflect"
)

// ByWorker reports whether a team's worker may record event: what Next asks
// for, the outcome of that, or a failure. All else is the person's.
func ByWorker(s State, event Event) bool {
	switch e := event.(type) {
	case Prepared:
		return e.Candidate == nil
	case Checked:
		return e.Unfinished ||
			s.Pending != nil && e.Tree == s.Pending.Tree &&
				(len(e.Results) == len(s.Terms.Checks) || len(s.Terms.Checks) == 0 && e.FailedSetup() != nil)
	case Called, Saved, Waited:
		return true
	case Began:
		return storedAlike(Next(s), e)
	case Halted:
		next, halts := Next(s).(Halted)
		return e.Status == StatusFailed && e.Fault != nil || e.Status == StatusStopped && e.Fault != nil ||
			halts && next.Status == e.Status && (next.Fault == nil) == (e.Fault == nil)
	case Decided:
		return e.ByPolicy
	}
	return false
}

// storedAlike reports whether two events are stored alike.
func storedAlike(a, b Event) bool {
	_, first, _ := Encode(a) // one that cannot be stored has no body
	_, second, _ := Encode(b)
	return reflect.TypeOf(a) == reflect.TypeOf(b) && first != nil && bytes.Equal(first, second)
}
