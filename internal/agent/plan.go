package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// A Plan is a planner's answer.
type Plan struct {
	// Summary is the plan in brief.
	Summary string `json:"summary"`
	// Steps are the steps, in order.
	Steps []string `json:"steps"`
	// Risks are the risks that the planner sees.
	Risks []string `json:"risks,omitempty"`
}

const risksHeading = "Risks:"

var (
	stepsKey = lazyregexp.New(`"steps"\s*:`)
	listItem = lazyregexp.New(`^(?:\d+[.)]|[-*])\s+(.*)`)
)

// ParsePlan reads the last JSON object with steps, or else an outline as
// String writes it. The error is worded for the plan's author.
func ParsePlan(answer string) (Plan, error) {
	objects, _, err := findObjects(answer, stepsKey())
	if err != nil {
		return Plan{}, err
	}
	var plan Plan
	if len(objects) == 0 {
		plan = parseOutline(answer)
	} else if err := json.Unmarshal([]byte(objects[len(objects)-1]), &plan); err != nil {
		return Plan{}, wrongType(err)
	}
	plan = Plan{Summary: oneParagraph(plan.Summary), Steps: paragraphs(plan.Steps), Risks: paragraphs(plan.Risks)}
	if len(plan.Steps) == 0 {
		return Plan{}, errors.New("the plan has no step")
	}
	return plan, nil
}

// parseOutline takes the text before the first list item as the summary. A
// later line that is no item continues the one before it.
func parseOutline(text string) (plan Plan) {
	list := &plan.Steps
	for line := range strings.Lines(text) {
		switch item := listItem().FindStringSubmatch(line); {
		case strings.EqualFold(strings.Trim(line, "#*: \t\r\n")+":", risksHeading) && len(plan.Steps) > 0:
			list = &plan.Risks
		case item != nil:
			*list = append(*list, item[1])
		case len(*list) > 0:
			(*list)[len(*list)-1] += " " + line
		case list == &plan.Risks:
			plan.Risks = []string{line}
		default:
			plan.Summary += line
		}
	}
	return plan
}

func oneParagraph(text string) string { return strings.Join(strings.Fields(text), " ") }

func paragraphs(items []string) (kept []string) {
	for _, item := range items {
		item = oneParagraph(item)
		if item != "" {
			kept = append(kept, item)
		}
	}
	return kept
}

// String is the outline that people read and edit, and that agents are given.
func (p Plan) String() string {
	var text strings.Builder
	text.WriteString(p.Summary + "\n\n")
	for i, step := range p.Steps {
		fmt.Fprintf(&text, "%d. %s\n", i+1, step)
	}
	if len(p.Risks) > 0 {
		text.WriteString("\n" + risksHeading + "\n- " + strings.Join(p.Risks, "\n- ") + "\n")
	}
	return strings.TrimLeft(text.String(), "\n")
}

// Equal reports whether two plans say the same.
func (p Plan) Equal(other Plan) bool {
	return p.Summary == other.Summary && slices.Equal(p.Steps, other.Steps) && slices.Equal(p.Risks, other.Risks)
}
