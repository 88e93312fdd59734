package run

import (
	"fmt"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
)

// backOff is the pause before each new attempt after a rate limit.
var backOff = []time.Duration{2 * time.Second, 10 * time.Second, 30 * time.Second}

// longestBackOff bounds the pause that a vendor can ask for after a rate limit.
const longestBackOff = 5 * time.Minute

// CallFailure is a failed call that no one has dealt with yet.
type CallFailure struct {
	Step Step
	agent.Failure
}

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
		return fail(
			fault.New(fault.AgentTimeout, "%s did not finish within %s; any edits are kept", failure.Step.Agent, budget.CallTimeout).
				Then("landrail resume %s --call-timeout %s", s.Run, 2*budget.CallTimeout),
		)
	case agent.RateLimit:
		if s.BackOffs < len(backOff) && spent == nil {
			return Began{
				Step: Step{
					Kind:    Wait,
					Pause:   config.Duration(backOff[s.BackOffs]),
					Until:   failure.ResetsAt,
					Timeout: config.Duration(longestBackOff),
				},
			}
		}
	}

	why, policy := s.failureFault(), s.policy()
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
		return Halted{Status: StatusWaiting, Fault: why.Then("landrail decide %s retry", s.Run)}
	case policy == config.Auto:
		return Decided{Choice: Switch, To: new(s.Terms.Roles.Agent(substitute)), ByPolicy: true}
	default:
		why.Message += "; " + substitute + " can take over"
		return Halted{Status: StatusWaiting, Fault: why.Then("landrail decide %s switch", s.Run)}
	}
}

// policy is what the user chose for the present failure. A limit of the run's
// or the profile's own is no vendor's failure.
func (s State) policy() config.Policy {
	switch s.Failure.Class {
	case agent.Quota:
		return s.Terms.Failover.OnQuotaExhausted
	case agent.TurnLimit, agent.Timeout, agent.Budget:
		return config.Stop
	}
	return s.Terms.Failover.OnVendorFailure
}

func (s State) failureFault() *fault.Error {
	failure, code := s.Failure, fault.AgentFailed
	message := fmt.Sprintf(
		"%s failed as %s (%s): %s",
		failure.Step.Agent,
		failure.Step.Role(),
		failure.Class,
		failure.Message,
	)
	if failure.Class == agent.Quota {
		code = fault.QuotaExhausted
	}
	if !failure.ResetsAt.IsZero() {
		message += "; it resets at " + failure.ResetsAt.Format("2006-01-02 15:04 MST")
	}
	return fault.New(code, "%s", message).Then("landrail resume %s", s.Run)
}

// Substitute names who would take over from the agent that failed, or "".
func (s State) Substitute() string {
	role := s.Failure.Step.Role()
	return s.best(role, slices.DeleteFunc(slices.Clone(*s.Terms.Roles.For(role)), func(name string) bool {
		return name == s.Failure.Step.Agent || slices.Contains(s.OutOfQuota, name)
	}))
}

// substitute gives the failed role to another agent. Every other role keeps its agents.
func (s *State) substitute(to Agent) {
	cast := &s.Terms.Roles
	role := s.Failure.Step.Role()
	name := to.Profile.Name
	if cast.Agent(name).Profile.Name == "" {
		cast.Agents = appended(cast.Agents, to)
	}
	s.OutOfQuota = without(s.OutOfQuota, name)
	s.Switches = appended(
		s.Switches,
		Switched{Role: role, From: s.Failure.Step.Agent, To: name, After: s.Failure.Class},
	)
	*cast.For(role) = appended([]string{name}, without(*cast.For(role), name, s.Failure.Step.Agent)...)
	if s.pick(role) != name { // the person chose one that would be passed over
		*cast.For(role) = []string{name}
	}
}

// Switched is one substitution of one role.
type Switched struct {
	Role  agent.Role  `json:"role"`
	From  string      `json:"from"`
	To    string      `json:"to"`
	After agent.Class `json:"after"`
}
