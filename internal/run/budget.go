package run

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
)

// Spend is what a run has used.
type Spend struct {
	Calls int
	// Repeated counts the calls that failed and were waited out.
	Repeated int `json:",omitempty"`
	// Unpriced counts the calls that have begun and have not reported their full cost.
	Unpriced int
	CostUSD  float64
	Time     time.Duration
}

// Budgeted returns the calls that count against the budget.
func (s Spend) Budgeted() int { return s.Calls - s.Repeated }

// exhausted says which budget forbids step, or returns nil.
func (s State) exhausted(step Step) *fault.Error {
	budget := s.Terms.Budget
	s.Spend, s.SpentElsewhere = s.charged(), Spend{}
	switch {
	case s.Spend.Time >= time.Duration(budget.MaxTime):
		return fault.New(fault.BudgetExhausted, "the run has used its %s of working time", budget.MaxTime).
			ThenDo(fault.VerbResume.On(s.Run, "--max-time", (2 * budget.MaxTime).String()))
	case step.callsAgent() && s.Spend.Budgeted() >= budget.MaxCalls:
		const format = "the run has used %d of %d calls, and needs another to %s"
		return fault.New(fault.BudgetExhausted, format, s.Spend.Budgeted(), budget.MaxCalls, step.Kind).
			ThenDo(fault.VerbResume.On(s.Run, "--max-calls", strconv.Itoa(s.Spend.Budgeted()+2)))
	case step.callsAgent() && s.Spend.CostUSD >= budget.MaxCostUSD:
		return s.overCeiling()
	}
	return nil
}

func (s State) overCeiling() *fault.Error {
	ceiling, spent := s.Terms.Budget.MaxCostUSD, s.charged().CostUSD
	return fault.New(fault.BudgetExhausted, "the run has spent $%.4g of $%g", spent, ceiling).
		ThenDo(fault.VerbResume.On(s.Run, "--max-cost-usd", fmt.Sprintf("%.4g", 2*max(ceiling, spent))))
}

// CeilingBinds reports whether the cost of every call counts towards the dollar ceiling.
func (s State) CeilingBinds() bool {
	unpriced := s.Spend.Unpriced
	if s.Status == StatusRunning && s.Pending != nil && s.Pending.callsAgent() && s.ended == nil {
		unpriced -= max(1, len(s.sitting.open)) // A running call has yet to report its cost.
	}
	return unpriced == 0 && !slices.ContainsFunc(s.Assignments(), func(a Assignment) bool { return !a.Priced })
}

// Calls returns how many calls a run needs if all goes well, and if it uses
// every fix. A repeated or failed call comes on top.
func (t Terms) Calls() (least, most int) {
	for _, role := range agent.Roles() {
		least += min(1, len(*t.Roles.For(role)))
	}
	fewestExtra, mostExtra := t.ExtraCalls()
	if t.Kind != KindChange {
		return least + fewestExtra, least + mostExtra
	}
	return least + fewestExtra, least + mostExtra + 2*t.Budget.MaxFixes
}
