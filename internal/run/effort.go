package run

import (
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/agent"
)

// Effort is how much a run is worth spending on.
type Effort struct {
	// Level is the level of effort.
	Level agent.Effort `json:"level"`
	// Why is the rule that chose the level, if you did not name one.
	Why string `json:"why,omitempty"`
}

// For returns the effort for one role. A reviewer never gets the lowest.
func (e Effort) For(role agent.Role) agent.Effort {
	if e.Level == agent.Low && role == agent.Reviewer {
		return agent.Medium
	}
	return e.Level
}

// A goal can be small if it has at most smallGoal words, and is large if it has more than largeGoal.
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
	words := lowerWords(goal)
	indexOfAny := func(list []string) int {
		return slices.IndexFunc(words, func(word string) bool { return slices.Contains(list, word) })
	}
	switch hard, easy := indexOfAny(hardWords), indexOfAny(easyWords); {
	case hard >= 0:
		return Effort{Level: agent.High, Why: fmt.Sprintf("the goal says %q", words[hard])}
	case len(words) > largeGoal:
		return Effort{Level: agent.High, Why: fmt.Sprintf("the goal has over %d words", largeGoal)}
	case easy >= 0 && len(words) <= smallGoal:
		return Effort{Level: agent.Low, Why: fmt.Sprintf("a short goal that says %q", words[easy])}
	}
	return Effort{Level: agent.Medium, Why: "nothing marks the goal as small or large"}
}
