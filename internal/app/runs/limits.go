package runs

import (
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
)

// Limits override parts of a budget.
type Limits struct {
	MaxCalls, MaxFixes   *int
	MaxCostUSD           *float64
	MaxTime, CallTimeout *time.Duration
}

func (l Limits) over(budget config.Budget) (config.Budget, error) {
	set(&budget.MaxCalls, l.MaxCalls)
	set(&budget.MaxFixes, l.MaxFixes)
	set(&budget.MaxCostUSD, l.MaxCostUSD)
	set(&budget.MaxTime, (*config.Duration)(l.MaxTime))
	set(&budget.CallTimeout, (*config.Duration)(l.CallTimeout))
	const highestCost = 1e9 // also shuts out infinity and NaN
	var wrong string
	switch {
	case budget.MaxCalls < 1:
		wrong = "--max-calls must be at least 1"
	case budget.MaxFixes < 0:
		wrong = "--max-fixes must be 0 or more"
	case !(budget.MaxCostUSD > 0 && budget.MaxCostUSD < highestCost):
		wrong = "--max-cost-usd must be a number of dollars above 0"
	case budget.MaxTime <= 0 || budget.CallTimeout <= 0:
		wrong = "--max-time and --call-timeout must be above 0, such as 30m"
	default:
		return budget, nil
	}
	return budget, fault.New(fault.Usage, "%s", wrong).Then("landrail run --help")
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}
