package run

import (
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
)

// CallFailure is a failed call that no one has dealt with yet.
type CallFailure struct {
	Step Step
	agent.Failure
}

// afterFailure returns the pause, the switch or the halt that a failed call leads to.
func (s State) afterFailure() Event {
	failure, budget := s.Failure, s.Terms.Budget
	spent := s.exhausted(failure.Step)
	switch failure.Class {
	case agent.Budget:
		return fail(s.overCeiling())
	case agent.Timeout:
		if spent != nil {
			return fail(spent)
		}
		const format = "%s did not finish within %s; any edits are kept"
		return fail(fault.New(fault.AgentTimeout, format, failure.Step.Agent, budget.CallTimeout).
			ThenDo(fault.VerbResume.On(s.Run, "--call-timeout", (2 * budget.CallTimeout).String())))
	case agent.ResourceLimit:
		return fail(s.OverLimit(failure.Step.Agent + " did not finish: " + failure.Message))
	case agent.RateLimit, agent.Unavailable:
		if wait, ok := s.pause(); ok && spent == nil {
			return Began{Step: wait}
		}
	}

	why, policy := s.failureFault(), s.failoverPolicy()
	switch substitute := s.Substitute(); {
	case policy == config.Stop:
		return fail(why)
	case policy == config.Wait && !failure.ResetsAt.IsZero():
		if spent != nil {
			return fail(spent)
		}
		return Began{Step: Step{Kind: Wait, Pause: config.Duration(backOff[0]), Until: failure.ResetsAt}}
	case substitute == "":
		why.Message += "; no other agent is left for that role"
		return Halted{Status: StatusWaiting, Fault: why.ThenDo(fault.VerbDecide.On(s.Run, "retry"))}
	case policy == config.Auto:
		return Decided{Choice: Switch, To: new(s.Terms.Roles.Agent(substitute)), ByPolicy: true}
	default:
		why.Message += "; " + substitute + " can take over"
		return Halted{Status: StatusWaiting, Fault: why.ThenDo(fault.VerbDecide.On(s.Run, "switch"))}
	}
}

// failoverPolicy returns what the user chose for the current failure. A limit that
// the run or the profile set is not the vendor's failure, so it always stops the run.
func (s State) failoverPolicy() config.Policy {
	switch s.Failure.Class {
	case agent.Quota:
		return s.Terms.Failover.OnQuotaExhausted
	case agent.TurnLimit, agent.Timeout, agent.Budget, agent.ResourceLimit:
		return config.Stop
	}
	return s.Terms.Failover.OnVendorFailure
}

func (s State) failureFault() *fault.Error {
	failure, step := s.Failure, s.Failure.Step
	message := fmt.Sprintf("%s failed as %s (%s): %s", step.Agent, step.Role(), failure.Class, failure.Message)
	if !failure.ResetsAt.IsZero() {
		message += "; it resets at " + failure.ResetsAt.Format("2006-01-02 15:04 MST")
	}
	code := fault.AgentFailed
	if failure.Class == agent.Quota {
		code = fault.QuotaExhausted
	}
	return fault.New(code, "%s", message).ThenDo(fault.VerbResume.On(s.Run))
}

// Substitute returns the agent that would take over from the one that failed, or "".
func (s State) Substitute() string {
	role := s.Failure.Step.Role()
	return s.best(role, slices.DeleteFunc(slices.Clone(*s.Terms.Roles.For(role)), func(name string) bool {
		return name == s.Failure.Step.Agent || slices.Contains(s.OutOfQuota, name)
	}))
}

// switchTo gives the failed role to another agent. Every other role keeps its agents.
func (s *State) switchTo(to Agent) {
	roles := &s.Terms.Roles
	role, failed, name := s.Failure.Step.Role(), s.Failure.Step.Agent, to.Profile.Name
	if roles.Agent(name).Profile.Name == "" {
		roles.Agents = appended(roles.Agents, to)
	}
	s.OutOfQuota = without(s.OutOfQuota, name)
	s.Switches = appended(s.Switches, Switched{Role: role, From: failed, To: name, After: s.Failure.Class})
	preferred := roles.For(role)
	*preferred = appended([]string{name}, without(*preferred, name, failed)...)
	if s.pick(role) != name { // The person chose an agent that pick would pass over.
		*preferred = []string{name}
	}
}

// Switched records that one role passed from one agent to another.
type Switched struct {
	// Role is the role that changed hands.
	Role agent.Role `json:"role"`
	// From is the agent that failed.
	From string `json:"from"`
	// To is the agent that took its place.
	To string `json:"to"`
	// After is the class of the failure.
	After agent.Class `json:"after"`
}

// Waited is the end of a pause after a vendor's limit or outage.
type Waited struct{}

func (e Waited) admit(s State) error { return s.admitEnd(e) }

func (Waited) fold(s *State) {
	if s.Pending.Repeats {
		s.Spend.Repeated++
	}
	s.Pending = nil
	s.Failure = nil
	s.BackOffs++
}

func (e Waited) trees(treeMap) Event { return e }
