package run

import (
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/lazyregexp"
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

// A goal can be trivial if it has at most trivialGoal words. It is large if it has
// more than largeGoal words and lists at least largeList things to do.
const (
	trivialGoal = 12
	largeGoal   = 150
	largeList   = 8
)

var (
	// trivialFix matches a goal that starts by asking for a slip in some text to be corrected.
	trivialFix = lazyregexp.New(
		`^(please )?((fix|correct) (\S+ ){0,2})?(typos?|misspellings?|spelling( mistakes?| errors?)?)( (in|on|at|of) |$)`,
	)
	// moreWork matches words that join a second task to the first.
	moreWork = lazyregexp.New(`\b(and|then|also|plus|that|which|so|because|causing|breaking)\b`)
	// secondClause matches punctuation or a line break after which the goal goes on.
	secondClause = lazyregexp.New(`([,;.!&+] |[;\n])\s*\S`)
	// everywhere matches words that spread a correction over many places.
	everywhere = lazyregexp.New(`\b(everywhere|throughout|across|(in|at|on) (all|every))\b`)
	// largeVerb and wideReach must both match. Each alone is common in small goals.
	largeVerb = lazyregexp.New(`^(please )?(refactor|redesign|rewrite|rearchitect|restructure|migrate|port|convert) `)
	wideReach = lazyregexp.New(
		`\b((whole|entire|across the|throughout the) (\S+ )?(code ?base|repo|repository|project|app|application|` +
			`system|service|backend|frontend)|(all|every) (the |our )?(services?|packages?|modules?))\b`)
	// smallObject matches a rewrite of some text, however widely that text is used.
	smallObject = lazyregexp.New(
		`\b(readme|changelog|description|name|message|wording|comments?|tabs|quotes|indentation)\b`,
	)
	listItem = lazyregexp.New(`(?m)^([-*]|\d+[.)]) +\S`)
)

// Estimate chooses a goal's effort. A goal's words say little about the size of the work, so
// the answer is medium unless the goal is plainly trivial or plainly large.
func Estimate(goal string) Effort {
	words := lowerWords(goal)
	firstLine, _, _ := strings.Cut(goal, "\n")
	text, opening := strings.Join(words, " "), strings.Join(lowerWords(firstLine), " ")
	object, _, _ := strings.Cut(opening, " and ")
	items := len(listItem().FindAllStringIndex(goal, -1))
	switch {
	case largeVerb().MatchString(opening) && wideReach().MatchString(opening) &&
		!smallObject().MatchString(object):
		return Effort{Level: agent.High, Why: "the goal asks to rework the whole project"}
	case len(words) > largeGoal && items >= largeList:
		return Effort{Level: agent.High, Why: fmt.Sprintf("a long goal that lists %d points", items)}
	case len(words) <= trivialGoal && trivialFix().MatchString(text) && !moreWork().MatchString(text) &&
		!wideReach().MatchString(text) && !everywhere().MatchString(text) && !secondClause().MatchString(goal):
		return Effort{Level: agent.Low, Why: "the goal only corrects spelling"}
	}
	return Effort{Level: agent.Medium, Why: "nothing marks the goal as small or large"}
}
