package run

import (
	"cmp"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
)

// Planning is the part of a [State] about the plan.
type Planning struct {
	Plan *Planned
	// Superseded is the plan that a revision or an edit replaced.
	Superseded *Planned
	// PlanRequest is the reason with which the implementer asked for a plan, or "".
	PlanRequest string
}

// dropPlan makes the planner write a new plan, with the old one to start from.
func (p *Planning) dropPlan() {
	p.Superseded = cmp.Or(p.Plan, p.Superseded)
	p.Plan = nil
}

func (p *Planning) addAdvice(advice Reviewed) {
	plan := *p.Plan
	plan.Advice = &advice
	p.Plan = &plan
}

// approvePlan records the person's approval of the plan, or of their edit if that is not nil.
func (p *Planning) approvePlan(edited *agent.Plan) {
	plan := *p.Plan
	plan.Approved = true
	if edited != nil {
		plan.Plan = *edited
		plan.Edited = true
	}
	if plan.Blocked() { // An advisor who blocked the old plan must judge the new one.
		p.Superseded = p.Plan
		plan.Advice = nil
	}
	p.Plan = &plan
}

// Planned is a plan, with what the advisor and the person made of it.
type Planned struct {
	agent.Plan
	Agent string
	// Edited means that the person changed the plan.
	Edited   bool
	Approved bool
	Advice   *Reviewed
}

// Blocked reports whether the advisor has blocked this plan.
func (p *Planned) Blocked() bool { return p != nil && p.Advice != nil && len(p.Advice.Blockers()) > 0 }

// planSettled reports whether the work may begin.
func (s State) planSettled() bool {
	if len(s.Terms.Roles.Planners) == 0 {
		return true
	}
	if s.Plan == nil || s.Plan.Blocked() {
		return false
	}
	advised := s.Plan.Advice != nil || len(s.Terms.Roles.Advisors) == 0
	approved := s.Plan.Approved || !s.Terms.ApprovePlan
	return advised && approved
}

// nextForPlan returns the next event while the plan is not settled.
func (s State) nextForPlan() Event {
	switch plan := s.Plan; {
	case plan == nil:
		return s.consult(Plan, fault.NoPlan, "plan")
	case plan.Advice == nil && len(s.Terms.Roles.Advisors) > 0:
		return s.consult(Advise, fault.NoVerdict, "verdict")
	case plan.Blocked():
		blocker := Describe(plan.Advice.Blockers()[0])
		return fail(fault.New(fault.PlanBlocked, "%s blocks the plan: %s", plan.Advice.Agent, blocker).
			ThenDo(fault.VerbRevise.On(s.Run).WithInput("NOTE")))
	}
	return Halted{
		Status: StatusWaiting,
		Fault: fault.New(fault.PlanApproval, "the plan waits for your approval").
			ThenDo(fault.VerbDecide.On(s.Run, "approve")),
	}
}
