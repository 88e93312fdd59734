package report

import (
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

// NextCommand returns what a person types to continue with a run, or "" if there is nothing to do.
func NextCommand(s run.State) string {
	if s.Fault != nil {
		return s.Fault.Next
	}
	return nextAction(s).String()
}

// NextAction returns the command that Next spells out. It returns nil if Next is empty or is free advice.
func (r *Report) NextAction() *fault.Action {
	if r.action.Verb == "" || r.action.String() != r.Next { // a caller may have replaced the advice
		return nil
	}
	return &r.action
}

// Fault returns the report's code, message and advice as an error. It returns nil if the report has no code.
func (r *Report) Fault() *fault.Error {
	if r.Code == "" {
		return nil
	}
	return &fault.Error{Code: r.Code, Message: r.Message, Next: r.Next, Action: r.NextAction()}
}

// nextAction returns the zero Action if no single command continues the run.
func nextAction(s run.State) fault.Action {
	switch {
	case s.Fault != nil:
		return haltAction(s)
	case s.Status.AtWork():
		return fault.VerbLogs.On(s.Run, "-f")
	case s.Terms.Kind != run.KindChange:
		return fault.Action{}
	case s.Status == run.StatusReady:
		return s.AcceptAction()
	case s.AwaitsPush():
		return fault.VerbLand.On(s.Run, "--push")
	case s.Status != run.StatusAccepted:
		return fault.Action{}
	case s.Landing != nil:
		return fault.VerbResume.On(s.Run)
	case s.Terms.FollowUp != nil:
		return fault.VerbLand.On(s.Run, "--commit", "--push")
	case s.Terms.Base.Dirty:
		return fault.VerbLand.On(s.Run, "--apply")
	case s.Terms.Base.Branch == "":
		return fault.VerbLand.On(s.Run, "--commit", "--branch").WithInput("NAME")
	}
	return fault.VerbLand.On(s.Run, "--commit")
}

// haltAction returns the action of the fault that halted a run. The journal
// stores only the text of the advice, so for a stored fault the decider is asked
// again why it halts. A halt that the decider did not cause is usually resumed.
// NextAction discards the result unless it matches the stored text.
func haltAction(s run.State) fault.Action {
	if s.Fault.Action != nil {
		return *s.Fault.Action
	}
	stored := s.Fault
	s.Status, s.Fault = run.StatusRunning, nil
	if halt, ok := run.Next(s).(run.Halted); ok && halt.Fault != nil {
		if halt.Fault.Action != nil && halt.Fault.Next == stored.Next {
			return *halt.Fault.Action
		}
	}
	return fault.VerbResume.On(s.Run)
}
