package following

import (
	"context"
	"fmt"
	"strconv"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/follow"
)

// A spending says what a new follow-up may use.
type spending struct {
	limits runs.Limits
	// shared makes one budget hold for the first run and all its follow-ups together, as no person starts each.
	shared bool
}

func (p *pull) budgetFor(ctx context.Context, s follow.State, spend spending) (config.Budget, error) {
	whole, err := spend.limits.Budget(p.origin.Terms.Budget)
	if err != nil || !spend.shared {
		return whole, err
	}
	ids := []string{p.origin.Run}
	for _, round := range s.Rounds {
		if round.Run != "" {
			ids = append(ids, round.Run)
		}
	}
	left := whole
	for _, id := range ids {
		earlier, err := p.runs.History.Load(ctx, id)
		if err != nil {
			return left, err
		}
		left.MaxCalls -= earlier.Spend.Budgeted()
		left.MaxCostUSD -= earlier.Spend.CostUSD
		left.MaxTime -= config.Duration(earlier.Spend.Time)
	}
	var what, flag, more string
	switch leastCalls := 1 + max(1, p.origin.Terms.Panel.Size); {
	case left.MaxCalls < leastCalls:
		what, flag, more = "calls", "--max-calls", strconv.Itoa(2*whole.MaxCalls-left.MaxCalls+leastCalls)
	case left.MaxCostUSD <= 0:
		what, flag, more = "money", "--max-cost-usd", fmt.Sprintf("%.4g", 2*whole.MaxCostUSD-left.MaxCostUSD)
	case left.MaxTime <= 0:
		what, flag, more = "working time", "--max-time", (2*whole.MaxTime - left.MaxTime).String()
	default:
		return left, nil
	}
	const format = "pull request %d has new feedback, but run %s and its follow-ups have used up their %s"
	return left, fault.New(fault.BudgetExhausted, format, p.Number, p.origin.Run, what).
		ThenDo(fault.VerbFollow.On(p.origin.Run, "--watch", flag, more))
}
