package run

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/landrail/landrail/internal/agent"
)

// Effort is how much a run is worth spending on.
type Effort struct {
	Level agent.Effort `json:"level"`
	// Why is the part of the rule that chose the level, when no one named it.
	Why string `json:"why,omitempty"`
}

// For is a role's own effort. A judge never gets the lowest.
func (e Effort) For(role agent.Role) agent.Effort {
	if e.Level == agent.Low && role == agent.Reviewer {
		return agent.Medium
	}
	return e.Level
}

// The lengths of a goal, in words, up to which it can be small and beyond which it is large.
const (
	smallGoal = 12
	largeGoal = 150
)

var (
	hardWords = []string{
		"refactor", "refactoring", "redesign", "rewrite", "architecture", "migrate", "migration",
		"security", "vulnerability", "concurrency", "deadlock",
	}
	easyWords = []string{"typo", "typos", "spelling", "rename", "comment", "comments", "readme", "wording", "bump"}
)

// Estimate chooses a goal's effort. It matches whole words, and a hard one outranks an easy one.
func Estimate(goal string) Effort {
	words := strings.FieldsFunc(
		strings.ToLower(goal),
		func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) },
	)
	among := func(list []string) int {
		return slices.IndexFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	switch hard, easy := among(hardWords), among(easyWords); {
	case hard >= 0:
		return Effort{Level: agent.High, Why: fmt.Sprintf("the goal says %q", words[hard])}
	case len(words) > largeGoal:
		return Effort{Level: agent.High, Why: fmt.Sprintf("the goal has over %d words", largeGoal)}
	case easy >= 0 && len(words) <= smallGoal:
		return Effort{Level: agent.Low, Why: fmt.Sprintf("a short goal that says %q", words[easy])}
	}
	return Effort{Level: agent.Medium, Why: "nothing marks the goal as small or large"}
}

// Calls returns how many calls a run needs if all goes well, and if it uses
// every fix. A repeated or failed call comes on top.
func (t Terms) Calls() (least, most int) {
	for _, role := range agent.Roles() {
		least += min(1, len(*t.Roles.For(role)))
	}
	if t.Kind != KindChange {
		return least, least
	}
	return least, least + 2*t.Budget.MaxFixes
}
