package run

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
)

// A Rivals is the rivals of one race, in the order in which they were named.
// Each is an ordinary run, and the race's budget is the sum of theirs.
type Rivals []State

// millionths is how finely a dollar is shared.
const millionths = 1e6

// inMillionths rounds down, but not for the error of a float.
func inMillionths(dollars float64) int { return int(math.Floor(dollars*millionths + 1e-3)) }

// Shares divides a budget's calls and dollars among n rivals; the first get what
// does not divide. The other limits apply to each rival in full.
func Shares(whole config.Budget, n int) []config.Budget {
	shares := make([]config.Budget, n)
	for i := range shares {
		part := func(amount int) int { return (amount + n - 1 - i) / n }
		shares[i] = whole
		shares[i].MaxCalls, shares[i].MaxCostUSD = part(
			whole.MaxCalls,
		), float64(
			part(inMillionths(whole.MaxCostUSD)),
		)/millionths
	}
	return shares
}

// Budget returns the calls and dollars that the rivals may use between them.
func (f Rivals) Budget() (calls int, dollars float64) {
	cost := 0
	for _, s := range f {
		calls, cost = calls+s.Terms.Budget.MaxCalls, cost+inMillionths(s.Terms.Budget.MaxCostUSD)
	}
	return calls, float64(cost) / millionths
}

// besides is what all rivals but one have used or may still use.
func (f Rivals) besides(run string) (calls int, dollars float64) {
	for _, s := range f {
		if s.Run != run {
			calls += max(s.Terms.Budget.MaxCalls, s.Spend.Calls)
			dollars += max(s.Terms.Budget.MaxCostUSD, s.Spend.CostUSD)
		}
	}
	return calls, dollars
}

// Reshare returns a rival's budget once the whole race has these calls and
// dollars; nil leaves a limit as it is. The others keep their shares.
func (f Rivals) Reshare(s State, calls *int, dollars *float64) (config.Budget, error) {
	share := s.Terms.Budget
	takenCalls, takenDollars := f.besides(s.Run)
	if calls != nil {
		share.MaxCalls = *calls - takenCalls
		if share.MaxCalls < max(1, s.Spend.Calls) {
			return share, fault.New(fault.Usage, "--max-calls is for the whole race, where run %s has used %d and its rivals hold %d", s.Run, s.Spend.Calls, takenCalls).
				Then("%s", f.moreCalls(s))
		}
	}
	if dollars != nil {
		share.MaxCostUSD = float64(inMillionths(*dollars-takenDollars)) / millionths
		if share.MaxCostUSD <= 0 || share.MaxCostUSD < s.Spend.CostUSD {
			return share, fault.New(fault.Usage, "--max-cost-usd is for the whole race, where run %s has spent $%.4g and its rivals hold $%.4g", s.Run, s.Spend.CostUSD, takenDollars).
				Then("%s", f.moreDollars(s))
		}
	}
	return share, nil
}

// Fault is a rival's own, with a spent share put in terms of the whole race.
func (f Rivals) Fault(s State) *fault.Error {
	if s.Fault == nil || s.Fault.Code != fault.BudgetExhausted ||
		s.Spend.Time >= time.Duration(s.Terms.Budget.MaxTime) {
		return s.Fault
	}
	next := f.moreDollars(s)
	if s.Spend.Calls >= s.Terms.Budget.MaxCalls && (s.Failure == nil || s.Failure.Class != agent.Budget) {
		next = f.moreCalls(s)
	}
	calls, dollars := f.Budget()
	if s.Failure != nil && s.Failure.Class == agent.Budget && s.Spend.CostUSD < s.Terms.Budget.MaxCostUSD &&
		f.overspent() {
		return fault.New(fault.BudgetExhausted, "the run has spent $%.4g, and its rivals the rest of the race's $%g", s.Spend.CostUSD, dollars).
			Then("%s", next)
	}
	return fault.New(fault.BudgetExhausted, "%s; that is its share of the race's %d calls and $%g", s.Fault.Message, calls, dollars).
		Then("%s", next)
}

// overspent reports whether a rival's last request took it past its share.
func (f Rivals) overspent() bool {
	return slices.ContainsFunc(f, func(s State) bool { return s.Spend.CostUSD > s.Terms.Budget.MaxCostUSD })
}

func (f Rivals) moreCalls(s State) string {
	taken, _ := f.besides(s.Run)
	return fmt.Sprintf("landrail resume %s --max-calls %d", s.Run, taken+max(s.Spend.Calls+2, s.Terms.Budget.MaxCalls))
}

func (f Rivals) moreDollars(s State) string {
	_, taken := f.besides(s.Run)
	more := taken + 2*max(s.Terms.Budget.MaxCostUSD, s.Spend.CostUSD)
	return fmt.Sprintf("landrail resume %s --max-cost-usd %g", s.Run, math.Ceil(more*100)/100)
}

// Contenders returns the rivals that have not been rejected. A rival may be
// accepted only as the last of them, so no two can land.
func (f Rivals) Contenders() Rivals {
	return slices.DeleteFunc(slices.Clone(f), func(s State) bool { return s.Status == StatusRejected })
}
