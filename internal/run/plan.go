package run

import (
	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
)

// Planned is a plan and what has been said of it.
type Planned struct {
	agent.Plan
	Agent    string
	Edited   bool // by the person
	Approved bool
	Advice   *Reviewed
}

// Blocked reports whether the advisor has blocked this plan.
func (p *Planned) Blocked() bool { return p != nil && p.Advice != nil && len(p.Advice.Blockers()) > 0 }

// planSettled reports whether the work may begin.
func (s State) planSettled() bool {
	cast, plan := s.Terms.Roles, s.Plan
	return len(cast.Planners) == 0 ||
		plan != nil && !plan.Blocked() && (plan.Advice != nil || len(cast.Advisors) == 0) &&
			(plan.Approved || !s.Terms.ApprovePlan)
}

// planning is the next event while the plan is not settled.
func (s State) planning() Event {
	switch plan := s.Plan; {
	case plan == nil:
		return s.question(Plan, fault.NoPlan, "plan")
	case plan.Advice == nil && len(s.Terms.Roles.Advisors) > 0:
		return s.question(Advise, fault.NoVerdict, "verdict")
	case plan.Blocked():
		return fail(
			fault.New(fault.PlanBlocked, "%s blocks the plan: %s", plan.Advice.Agent, Describe(plan.Advice.Blockers()[0])).
				Then("landrail revise %s NOTE", s.Run),
		)
	}
	return Halted{
		Status: StatusWaiting,
		Fault: fault.New(fault.PlanApproval, "the plan waits for your approval").
			Then("landrail decide %s approve", s.Run),
	}
}
