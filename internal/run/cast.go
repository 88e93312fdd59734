package run

import (
	"slices"

	"github.com/landrail/landrail/internal/agent"
)

// Roles says who may take each role, in order of preference. A role with no one
// is not part of the run.
type Roles struct {
	Agents       []Agent  `json:"members"`
	Planners     []string `json:"planners,omitempty"`
	Advisors     []string `json:"advisors,omitempty"`
	Implementers []string `json:"implementers,omitempty"`
	Reviewers    []string `json:"reviewers,omitempty"`
}

// A Agent is an agent that a run may call.
type Agent struct {
	Profile agent.Profile `json:"profile"`
	Payer   agent.Payer   `json:"payer"`
	// Priced means that its calls have a known cost, and stop at the dollar ceiling.
	Priced bool `json:"priced"`
}

// A Assignment is a role and who has it.
type Assignment struct {
	Role agent.Role
	Agent
	Effort agent.Effort
}

// For points at the list of a role.
func (c *Roles) For(role agent.Role) *[]string {
	switch role {
	case agent.Planner:
		return &c.Planners
	case agent.Advisor:
		return &c.Advisors
	case agent.Implementer:
		return &c.Implementers
	default:
		return &c.Reviewers
	}
}

// Agent returns the member of that name, or the zero Member.
func (c Roles) Agent(name string) Agent {
	if i := slices.IndexFunc(c.Agents, func(m Agent) bool { return m.Profile.Name == name }); i >= 0 {
		return c.Agents[i]
	}
	return Agent{}
}

// independentOf reports whether m's vendor is known to differ from every writer's.
func (m Agent) independentOf(writers []string) bool {
	vendor := m.Profile.Vendor
	return !slices.ContainsFunc(writers, func(writer string) bool {
		return writer == vendor || writer == agent.UnknownVendor || vendor == agent.UnknownVendor
	})
}

// pick returns who takes a role next.
func (s State) pick(role agent.Role) string { return s.best(role, *s.Terms.Roles.For(role)) }

// best returns the first of names, or "". For a role that judges, independence
// of the author comes first, and then a quota that is not known to be spent.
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

// Assignments returns who has each of the run's roles, as things stand.
func (s State) Assignments() (parts []Assignment) {
	for _, role := range agent.Roles() {
		name := s.pick(role)
		if review := s.Review(); review != nil && role == agent.Reviewer {
			name = review.Agent
		}
		if name != "" {
			parts = append(
				parts,
				Assignment{Role: role, Agent: s.Terms.Roles.Agent(name), Effort: s.Terms.Effort.For(role)},
			)
		}
	}
	return parts
}

// IndependentReviewer reports whether the next review would be independent.
func (s State) IndependentReviewer() bool {
	return s.Terms.Roles.Agent(s.pick(agent.Reviewer)).independentOf(s.authors(agent.Reviewer))
}
