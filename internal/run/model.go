package run

import (
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
)

// A ModelChoice is the model that the person chose for a run's implementer.
type ModelChoice struct {
	// Agent is the implementer that it is for. A substitute keeps its own model.
	Agent string `json:"agent"`
	Name  string `json:"name"`
	// Unpriced means that the cost of this model's calls is not known, whatever holds for the profile's own models.
	Unpriced bool `json:"unpriced,omitempty"`
}

func (c ModelChoice) appliesTo(profile agent.Profile, role agent.Role) bool {
	return c.Name != "" && profile.Name == c.Agent && role == agent.Implementer
}

// Apply returns the profile with the chosen model. The profile's prices are
// for the models that it names, so they are dropped for any other, unless Ollama serves them all for nothing.
func (c ModelChoice) Apply(profile agent.Profile) agent.Profile {
	own := []string{profile.Model, profile.Models.Low, profile.Models.Medium, profile.Models.High}
	free := profile.Provider == "ollama" && profile.Prices != nil && *profile.Prices == config.Prices{}
	if !free && !slices.Contains(own, c.Name) {
		profile.Prices = nil
	}
	profile.Models = config.Models{Low: c.Name, Medium: c.Name, High: c.Name}
	return profile
}

// inRole returns the named agent, with whether its calls in that role have a known cost.
func (t Terms) inRole(name string, role agent.Role) Agent {
	one := t.Roles.Agent(name)
	if t.Model.Unpriced && t.Model.appliesTo(one.Profile, role) ||
		t.Named.Unpriced && t.namedModelAppliesTo(one.Profile, role) {
		one.Priced = false
	}
	return one
}
