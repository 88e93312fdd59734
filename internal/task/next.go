package task

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
)

// Next begins the step that a running workflow takes now: the queued task that
// is ready first, or the wait for it.
func Next(s State) Event {
	var soonest *Progress
	for i, p := range s.Tasks {
		if p.Status == Queued && (soonest == nil || p.ReadyAt.Before(soonest.ReadyAt)) {
			soonest = &s.Tasks[i]
		}
	}
	switch {
	case soonest == nil || s.Doubt() != nil: // its process died while it was being interrupted
		return Resumed{}
	case soonest.ReadyAt.After(s.Now):
		return Began{Step: Step{Task: soonest.ID, Until: soonest.ReadyAt}}
	}
	return Began{Step: Step{Task: soonest.ID}}
}

// Doubt is the task that was cut short and is not safe to repeat, or nil.
func (s State) Doubt() *Progress { return s.first(Unknown) }

// WaitsFor reports whether a task waits for an approval of that binding.
func (s State) WaitsFor(hash string) bool {
	return s.find(func(p Progress) bool { return p.Status == Waiting && p.Last.Hash == hash }) != nil
}

// Choices are what a person may decide now.
func (s State) Choices() []string {
	switch {
	case s.Status != Waiting && s.Status != Stopped:
		return nil
	case s.Doubt() != nil:
		return []string{Retry, Done, Fail, Abort}
	}
	return []string{Retry, Abort}
}

// Admit says why an event may not be recorded, or nil if it may.
func Admit(s State, event Event) error {
	var allowed bool
	switch e := event.(type) {
	case Started:
		allowed = s.Status == ""
	case Began:
		next, begins := Next(s).(Began)
		allowed = s.Status == Running && s.Pending == nil && begins && next.Step.Task == e.Step.Task &&
			next.Step.Until.Equal(e.Step.Until)
	case Waited:
		allowed = s.Pending != nil && !s.Pending.Until.IsZero()
	case Ended:
		allowed = s.Pending != nil && *s.Pending == Step{Task: e.Task} && (e.Status == Succeeded) == (e.Fault == nil)
	case Halted:
		allowed = s.Status == Running
	case Resumed:
		allowed = !s.Status.Over() && s.Pending == nil
	case Decided:
		choices := s.Choices()
		allowed = slices.Contains(choices, e.Choice)
		if !allowed && choices != nil {
			return fault.New(fault.Usage, "%q is not a choice for %s", e.Choice, s.ID).
				Then("landrail decide %s %s", s.ID, strings.Join(choices, "|"))
		}
	}
	if !allowed {
		return fault.New(fault.WrongState, "%s cannot do that: its state is %s", s.ID, s.Status).
			Then("%s", StatusCommand(s.ID))
	}
	return nil
}

// StatusCommand returns the command that shows a workflow.
func StatusCommand(id string) string { return "landrail task status " + id }

// Halt is the event for work that ends early, for whatever cause.
func Halt(s State, cause error) Event {
	why := *fault.From(cause)
	if why.Code == fault.Interrupted {
		why.Message = s.ID + " was interrupted"
	}
	why.Next = "landrail task resume " + s.ID
	return Halted{Fault: &why}
}
