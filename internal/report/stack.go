package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

// A Stack is runs that stand on each other, and land from the bottom up.
type Stack struct {
	// Runs are those below this run, the run itself, and the unfinished ones above it, from the bottom up.
	Runs []StackedRun `json:"runs"`
	// Obstacle says why the stack keeps this run from landing now.
	Obstacle string `json:"obstacle,omitempty"`
	// Plan is present if the runs are the steps of one plan.
	Plan *StackedPlan `json:"plan,omitempty"`
}

// A StackedRun is one run of a stack.
type StackedRun struct {
	// ID is the run's number.
	ID string `json:"id"`
	// On is the run that it stands on.
	On string `json:"on,omitempty"`
	// State is where the run stands.
	State run.Status `json:"state"`
	// Stale is true if the run below has a newer candidate than the one that this run was checked on.
	Stale bool `json:"stale,omitempty"`
}

// A StackedPlan says how far a plan that became a stack has come.
type StackedPlan struct {
	// Step is the number of this run's step.
	Step int `json:"step"`
	// Steps is how many steps the plan has.
	Steps int `json:"steps"`
	// Begun is how many steps have a run.
	Begun int `json:"begun"`
	// Continue is the command that begins the next step, if nothing else will.
	Continue string `json:"continue,omitempty"`
	// Spend is what all the steps have used of their one budget.
	Spend Spend `json:"spend"`
}

// SetStack adds the stack of s, given from the bottom up. A run on its own has none.
func (r *Report) SetStack(s run.State, runs []run.State) {
	if len(runs) < 2 && s.Part() == nil {
		return
	}
	r.Stack = &Stack{}
	byID := map[string]run.State{}
	for _, one := range runs {
		byID[one.Run] = one
		stale := one.Stacked() && !one.StandsOn(byID[one.Terms.On]) && slices.Contains(run.Unfinished, one.Status)
		r.Stack.Runs = append(r.Stack.Runs, StackedRun{ID: one.Run, On: one.Terms.On, State: one.Status, Stale: stale})
	}
	if s.Terms.On == "" || s.Status != run.StatusReady && s.Status != run.StatusAccepted {
		return
	}
	switch lower := byID[s.Terms.On]; {
	case s.NeedsRestack(lower):
		r.holdBack(s.StaleFault().Message, fault.VerbResume.On(s.Run))
	case lower.Status == run.StatusRejected:
		r.holdBack(s.LowerRejected().Message, fault.VerbRestore.On(lower.Run))
	case lower.Status != run.StatusLanded && s.Status == run.StatusAccepted:
		r.holdBack(s.MayLandAbove(lower).Message, fault.VerbStatus.On(lower.Run))
	}
}

func (r *Report) holdBack(why string, next fault.Action) {
	r.Stack.Obstacle, r.action, r.Next = why, next, next.String()
}

// SetParts adds to the report's stack the plan whose step it is, given the runs of all the steps that have begun.
func (r *Report) SetParts(part run.Part, parts []run.State) {
	top := parts[len(parts)-1]
	plan := &StackedPlan{Step: part.Number, Steps: len(part.Plan.Steps), Begun: len(parts)}
	if plan.Begun < plan.Steps && top.MayBeginNextPart() {
		plan.Continue = fault.VerbResume.On(top.Run).String()
	}
	for _, other := range parts[:len(parts)-1] {
		top.Spend = top.Spend.Plus(other.Spend)
	}
	plan.Spend = spendOf(top)
	r.Stack.Plan = plan
}

// Line lists the stack's runs from the bottom up.
func (s Stack) Line() string {
	var words []string
	for i, one := range s.Runs {
		word := fmt.Sprintf("#%s %s", one.ID, one.State)
		if i > 0 && one.On != s.Runs[i-1].ID {
			word += " on #" + one.On
		}
		if one.Stale {
			word += " (stale)"
		}
		words = append(words, word)
	}
	return strings.Join(words, ", then ")
}

func (r *Report) stackRows() []Row {
	if r.Stack == nil {
		return nil
	}
	rows := []Row{{Text: r.Stack.Line()}}
	if plan := r.Stack.Plan; plan != nil {
		const format = "this is step %d of %d; all steps together: %s"
		rows = append(rows, Row{Text: fmt.Sprintf(format, plan.Step, plan.Steps, SpendLine(plan.Spend))})
		if plan.Continue != "" {
			rows = append(rows, Row{Text: fmt.Sprintf("`%s` begins step %d", plan.Continue, plan.Begun+1)})
		}
	}
	if r.Stack.Obstacle != "" {
		rows = append(rows, Row{Severity: Warning, Lead: Warning.Mark(), Text: r.Stack.Obstacle})
	}
	return labelled("stack", rows)
}
