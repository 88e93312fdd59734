package run

import (
	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
)

// Named is the named agent that answers a run's question or makes its change.
type Named struct {
	Name         string `json:"name"`
	Instructions string `json:"instructions"`
	// Model replaces the models of Agent's profile, and of no substitute's.
	Agent string `json:"agent,omitempty"`
	Model string `json:"model,omitempty"`
}

// MainRole is the role that does what a run is for, which a named agent takes.
func (k Kind) MainRole() agent.Role {
	switch k {
	case KindQuestion:
		return agent.Advisor
	case KindReview:
		return agent.Reviewer
	}
	return agent.Implementer
}

// AsCalled gives a vetted profile the named agent's model, where that applies.
// Model stays, so that the adapter refuses one that would change the vendor.
func (t Terms) AsCalled(profile agent.Profile, role agent.Role) agent.Profile {
	if model := t.Named.Model; model != "" && profile.Name == t.Named.Agent && role == t.Kind.MainRole() {
		profile.Models = config.Models{Low: model, Medium: model, High: model}
	}
	return profile
}
