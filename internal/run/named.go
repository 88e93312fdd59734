package run

import (
	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
)

// Named is the named agent that answers a run's question or makes its change.
type Named struct {
	Name         string `json:"name"`
	Instructions string `json:"instructions"`
	// Agent is the profile that it prefers.
	Agent string `json:"agent,omitempty"`
	// Model replaces the models of that profile. A substitute keeps its own.
	Model string `json:"model,omitempty"`
	// DropsPrices means that the profile's prices are for other models, and are not used for this one.
	DropsPrices bool `json:"drops_prices,omitempty"`
	// Unpriced means that the cost of this model's calls is then not known.
	Unpriced bool `json:"unpriced,omitempty"`
}

func (t Terms) namedModelAppliesTo(profile agent.Profile, role agent.Role) bool {
	return t.Named.Model != "" && profile.Name == t.Named.Agent && role == t.Kind.MainRole() &&
		!t.Model.appliesTo(profile, role)
}

// MainRole returns the role that does a run's main work. A named agent takes that role.
func (k Kind) MainRole() agent.Role {
	switch k {
	case KindQuestion:
		return agent.Advisor
	case KindReview:
		return agent.Reviewer
	}
	return agent.Implementer
}

// AsCalled returns a vetted profile with the run's or the named agent's model, where that applies.
// It leaves the profile's Model alone, so that the adapter can refuse a model from another vendor.
func (t Terms) AsCalled(profile agent.Profile, role agent.Role) agent.Profile {
	if t.Model.appliesTo(profile, role) {
		return t.Model.Apply(profile)
	}
	if model := t.Named.Model; t.namedModelAppliesTo(profile, role) {
		profile.Models = config.Models{Low: model, Medium: model, High: model}
		if t.Named.DropsPrices {
			profile.Prices = nil
		}
	}
	return profile
}
