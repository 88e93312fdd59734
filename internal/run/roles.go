package run

import (
	"slices"

	"github.com/landrail/landrail/internal/agent"
)

// Roles says which agents may take each role, in order of preference. A role
// with no agent is not part of the run.
type Roles struct {
	Agents       []Agent  `json:"members"`
	Planners     []string `json:"planners,omitempty"`
	Advisors     []string `json:"advisors,omitempty"`
	Implementers []string `json:"implementers,omitempty"`
	Reviewers    []string `json:"reviewers,omitempty"`
	// PlanOnRequest lets the implementer ask for a plan. One of StandbyPlanners writes it, or else the implementer.
	PlanOnRequest   bool     `json:"plan_on_request,omitempty"`
	StandbyPlanners []string `json:"standby_planners,omitempty"`
	// SoleVendor means that the person had no second vendor ready when the run started.
	SoleVendor bool `json:"sole_vendor,omitempty"`
}

// An Agent is a profile that a run may call, and how its calls are paid for.
type Agent struct {
	Profile agent.Profile `json:"profile"`
	Payer   agent.Payer   `json:"payer"`
	// Priced means that its calls have a known cost, and stop at the dollar ceiling.
	Priced bool `json:"priced"`
}

// An Assignment is a role and the agent that has it.
type Assignment struct {
	Role agent.Role
	Agent
	Effort agent.Effort
}

// For returns a pointer to the list of agents for a role.
func (r *Roles) For(role agent.Role) *[]string {
	switch role {
	case agent.Planner:
		return &r.Planners
	case agent.Advisor:
		return &r.Advisors
	case agent.Implementer:
		return &r.Implementers
	default:
		return &r.Reviewers
	}
}

// Agent returns the agent with that name, or the zero Agent.
func (r Roles) Agent(name string) Agent {
	if i := slices.IndexFunc(r.Agents, func(a Agent) bool { return a.Profile.Name == name }); i >= 0 {
		return r.Agents[i]
	}
	return Agent{}
}

// independentOf reports whether the agent's vendor is known to differ from every writer's.
func (a Agent) independentOf(writers []string) bool {
	vendor := a.Profile.Vendor
	return !slices.ContainsFunc(writers, func(writer string) bool {
		return writer == vendor || writer == agent.UnknownVendor || vendor == agent.UnknownVendor
	})
}

// pick returns the name of the agent that takes a role next.
func (s State) pick(role agent.Role) string { return s.best(role, *s.Terms.Roles.For(role)) }

// best returns the preferred one of names, or "" if there are none. That is the first, except
// that a role which judges prefers a vendor other than the author's, and then one with quota left.
func (s State) best(role agent.Role, names []string) string {
	if len(names) == 0 {
		return ""
	}
	if role == agent.Planner || role == agent.Implementer {
		return names[0]
	}
	rank := func(name string) (rank int) {
		if !s.Terms.Roles.Agent(name).independentOf(s.authors(role)) {
			rank += 2
		}
		if slices.Contains(s.OutOfQuota, name) {
			rank++
		}
		return rank
	}
	return slices.MinFunc(names, func(a, b string) int { return rank(a) - rank(b) })
}

// authors lists the vendors whose work a role judges, or is about to.
func (s State) authors(judge agent.Role) []string {
	author := agent.Planner
	if judge == agent.Reviewer {
		author = agent.Implementer
		if s.WorkItem == nil {
			return s.Writers
		}
	}
	name := s.pick(author)
	if name == "" {
		return nil
	}
	vendors := []string{s.Terms.Roles.Agent(name).Profile.Vendor}
	if judge == agent.Reviewer {
		vendors = union(vendors, s.Writers...)
	}
	return vendors
}

// Assignments returns the agent that has each of the run's roles now.
func (s State) Assignments() (assignments []Assignment) {
	for _, role := range agent.Roles() {
		name := s.pick(role)
		if review := s.Review(); review != nil && role == agent.Reviewer {
			name = review.Agent
		}
		if name == "" {
			continue
		}
		names := []string{name}
		if role == agent.Reviewer {
			names = append(names, s.otherReviewers(name)...)
		}
		for _, name := range names {
			assignments = append(assignments, Assignment{
				Role:   role,
				Agent:  s.Terms.inRole(name, role),
				Effort: s.Terms.Effort.For(role),
			})
		}
	}
	return assignments
}

// IndependentReviewer reports whether the next review would be independent.
func (s State) IndependentReviewer() bool {
	return s.Terms.Roles.Agent(s.pick(agent.Reviewer)).independentOf(s.authors(agent.Reviewer))
}
