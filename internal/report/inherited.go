package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/run"
)

// namedLeftOut is how many of the things left out a line names. JSON has the rest.
const namedLeftOut = 3

// InheritedLines says what the agents of these runs get of the user's own set-up, and
// then what they do not. Either line is absent if it has nothing to say.
func InheritedLines(states ...run.State) (lines []string) {
	var names, brought, left []string
	for _, state := range states {
		for _, part := range state.Assignments() {
			profile := state.Terms.AsCalled(part.Profile, part.Role)
			if slices.Contains(names, profile.Name) {
				continue
			}
			names = append(names, profile.Name)
			account := profile.Inherited
			if profile.ModelFor(part.Effort) != account.Model {
				account.Model = ""
			}
			if parts := broughtParts(account); parts != nil {
				brought = append(brought, profile.Name+" gets your "+strings.Join(parts, ", "))
			}
			for _, what := range account.LeftOut {
				left = append(left, profile.Name+"'s "+what)
			}
		}
	}
	if brought != nil {
		lines = append(lines, strings.Join(brought, "; "))
	}
	if more := len(left) - namedLeftOut; more > 0 {
		left = append(left[:namedLeftOut], fmt.Sprintf("and %d more (see --json)", more))
	}
	if left != nil {
		lines = append(lines, "not brought: "+strings.Join(left, ", "))
	}
	return lines
}

func broughtParts(account agent.Inherited) (parts []string) {
	if account.Instructions > 0 {
		parts = append(parts, "instructions")
	}
	if account.Skills > 0 {
		parts = append(parts, run.Count(account.Skills, "skill", "skills"))
	}
	if account.Subagents > 0 {
		parts = append(parts, run.Count(account.Subagents, "subagent", "subagents"))
	}
	if account.Model != "" {
		parts = append(parts, "model "+account.Model)
	}
	return parts
}
