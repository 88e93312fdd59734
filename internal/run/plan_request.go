package run

import "github.com/landrail/landrail/internal/agent"

// callsAfterPlanRequest are the plan, the rest of the work and the review.
const callsAfterPlanRequest = 3

// MayRequestPlan reports whether the implementer may end its pending call by asking for a plan.
// It may do so once in a run, never in a fix, and only if enough calls are left to finish.
func (s State) MayRequestPlan() bool {
	if s.Pending == nil || s.Pending.Kind != Implement || s.Pending.WorkItem.IsFix() {
		return false
	}
	unused := s.Terms.Roles.PlanOnRequest && s.PlanRequest == "" && len(s.Terms.Roles.Planners) == 0
	return unused && s.Spend.Calls+callsAfterPlanRequest <= s.Terms.Budget.MaxCalls
}

// requestPlan gives the run a planner. The work item stays open, so the implementer goes on from its edits.
func (s *State) requestPlan(implementer, reason string) {
	s.PlanRequest = reason
	s.Terms.Roles.Planners = s.Terms.Roles.StandbyPlanners
	if len(s.Terms.Roles.Planners) == 0 {
		s.Terms.Roles.Planners = []string{implementer}
	}
}

// forgoRequestedPlan lets the work go on after an unusable answer, if only the implementer wanted the plan.
func (s *State) forgoRequestedPlan(step Step) {
	if step.Role() != agent.Planner || s.PlanRequest == "" {
		return
	}
	s.Terms.Roles.Planners = nil
	s.Unusable = nil
	s.Warnings = union(s.Warnings, step.Agent+" gave no usable plan, so the work went on without one")
}
