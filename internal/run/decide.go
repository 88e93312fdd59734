package run

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
)

// A Choice is one answer to a run that waits.
type Choice = string

// The choices after a failed call, those on a plan, and those on what the checks need.
const (
	Switch Choice = "switch"
	Retry  Choice = "retry"

	Approve  Choice = "approve"
	Stack    Choice = "stack" // Approve, and make each step a run of its own.
	EditPlan Choice = "edit"

	Allow Choice = "allow"
	Deny  Choice = "deny"

	Abort Choice = "abort"
)

// Decided is the choice that was made after a failed call, about a plan, or about what the checks need.
type Decided struct {
	Choice Choice `json:"choice"`
	// ByPolicy means that the user's configuration decided, and not a person.
	ByPolicy bool `json:"by_policy,omitempty"`
	// To is the agent that takes over, if the choice is Switch.
	To *Agent `json:"to,omitempty"`
	// Plan is the person's version, if the choice is EditPlan.
	Plan *agent.Plan `json:"plan,omitempty"`
}

func (e Decided) admit(s State) error {
	switch {
	case (e.Choice == Switch) != (e.To != nil), (e.Choice == EditPlan) != (e.Plan != nil):
		return outOfOrder(e)
	case e.ByPolicy:
		if s.Status != StatusRunning || s.Failure == nil || s.failoverPolicy() != config.Auto || e.To == nil ||
			e.To.Profile.Name != s.Substitute() {
			return outOfOrder(e)
		}
		return nil
	}
	if err := s.MayDecide(e.Choice, true); err != nil {
		return err
	}
	if e.Choice == EditPlan && s.Plan.Blocked() && e.Plan.Equal(s.Plan.Plan) {
		return fault.New(fault.PlanBlocked, "the plan is unchanged, so the advisor's block stands").
			ThenDo(fault.VerbDecide.On(s.Run, "edit"))
	}
	return nil
}

func (e Decided) fold(s *State) {
	switch e.Choice {
	case Abort:
		s.Status = StatusStopped
		s.Fault = fault.New(s.Fault.Code, "you ended it: %s", s.Fault.Message).ThenDo(fault.VerbResume.On(s.Run))
		return
	case Switch:
		s.switchTo(*e.To)
	case Approve, EditPlan:
		s.approvePlan(e.Plan)
	case Stack:
		s.approvePlan(nil)
		s.Terms.Stack = true
	case Allow, Deny:
		s.answerNeeds(e.Choice)
	}
	s.Status = StatusRunning
	s.Fault = nil
	s.clearFailure()
}

func (e Decided) trees(treeMap) Event { return e }

// Choices lists what a person can decide now.
func (s State) Choices() []Choice {
	switch {
	case s.Fault == nil || s.Unsaved():
		return nil
	case s.Fault.Code == fault.CheckEnvironment && len(s.Needs()) > 0:
		return []Choice{Allow, Deny}
	case s.Failure != nil && s.Substitute() != "":
		return []Choice{Switch, Retry, Abort}
	case s.Failure != nil:
		return []Choice{Retry, Abort}
	case s.Plan.Blocked():
		return []Choice{EditPlan, Abort}
	case s.Fault.Code == fault.PlanApproval:
		return s.planChoices()
	}
	return nil
}

// MayDecide refuses a choice that is not on offer. If the person names an agent,
// a switch is possible even when the run has no substitute of its own.
func (s State) MayDecide(choice Choice, agentNamed bool) error {
	switch choices := s.Choices(); {
	case len(choices) == 0 && s.asking:
		return fault.New(fault.WrongState, "run %s waits for an answer in words", s.Run).
			ThenDo(fault.VerbMailAnswer.On(s.Run).WithInput("TEXT"))
	case len(choices) == 0:
		return fault.New(fault.WrongState, "run %s is %s, and has nothing to decide", s.Run, s.Status).
			ThenDo(fault.VerbStatus.On(s.Run))
	case slices.Contains(choices, choice), choice == Switch && s.Failure != nil && agentNamed:
		return nil
	case choice == Switch && s.Failure != nil:
		return fault.New(fault.WrongState, "no other agent is left as %s of run %s", s.Failure.Step.Role(), s.Run).
			ThenDo(fault.VerbDecide.On(s.Run, "switch", "--agent").WithInput("NAME"))
	default:
		return fault.New(fault.Usage, "the choices for run %s are %s", s.Run, strings.Join(choices, ", ")).
			ThenDo(fault.VerbDecide.On(s.Run, choices[0]))
	}
}
