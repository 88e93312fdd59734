package config

import "slices"

// The parts of the user's own set-up that an agent can inherit.
const (
	InheritInstructions = "instructions"
	InheritSkills       = "skills"
	InheritSubagents    = "subagents"
	InheritModel        = "model"
)

// Inherits reports whether the agent gets that part of the user's own set-up for its CLI.
func (a Agent) Inherits(part string) bool {
	return a.Inherit == nil || slices.Contains(a.Inherit, part)
}

func inheritedParts(v value) ([]string, error) {
	return list(oneOf(InheritInstructions, InheritSkills, InheritSubagents, InheritModel))(v)
}
