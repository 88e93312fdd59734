package run

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
)

// Rivals are the runs of one race, in the order in which they were named.
// Each is an ordinary run, and the race's budget is the sum of theirs.
type Rivals []State

// Dollars are shared out in millionths.
const millionths = 1e6

// inMillionths rounds down, except that it forgives the rounding error of a float.
func inMillionths(dollars float64) int { return int(math.Floor(dollars*millionths + 1e-3)) }

// Shares divides a budget's calls and dollars among n rivals. The first rivals get
// any remainder. The other limits apply to each rival in full.
func Shares(whole config.Budget, n int) []config.Budget {
	shares := make([]config.Budget, n)
	for i := range shares {
		part := func(amount int) int { return (amount + n - 1 - i) / n }
		shares[i] = whole
		shares[i].MaxCalls = part(whole.MaxCalls)
		shares[i].MaxCostUSD = float64(part(inMillionths(whole.MaxCostUSD))) / millionths
	}
	return shares
}

// Budget returns the calls and dollars that the rivals may use between them.
func (r Rivals) Budget() (calls int, dollars float64) {
	cost := 0
	for _, s := range r {
		calls += s.Terms.Budget.MaxCalls
		cost += inMillionths(s.Terms.Budget.MaxCostUSD)
	}
	return calls, float64(cost) / millionths
}

// heldByOthers returns what all rivals but one have used or may still use.
func (r Rivals) heldByOthers(run string) (calls int, dollars float64) {
	for _, s := range r {
		if s.Run != run {
			calls += max(s.Terms.Budget.MaxCalls, s.Spend.Budgeted())
			dollars += max(s.Terms.Budget.MaxCostUSD, s.Spend.CostUSD)
		}
	}
	return calls, dollars
}

// Reshare returns a rival's budget once the whole race has these calls and
// dollars. A nil limit stays as it is. The other rivals keep their shares.
func (r Rivals) Reshare(s State, calls *int, dollars *float64) (config.Budget, error) {
	share := s.Terms.Budget
	takenCalls, takenDollars := r.heldByOthers(s.Run)
	if calls != nil {
		share.MaxCalls = *calls - takenCalls
		if share.MaxCalls < max(1, s.Spend.Budgeted()) {
			const format = "--max-calls is for the whole race, where run %s has used %d and its rivals hold %d"
			return share, fault.New(fault.Usage, format, s.Run, s.Spend.Budgeted(), takenCalls).
				ThenDo(r.moreCalls(s))
		}
	}
	if dollars != nil {
		share.MaxCostUSD = float64(inMillionths(*dollars-takenDollars)) / millionths
		if share.MaxCostUSD <= 0 || share.MaxCostUSD < s.Spend.CostUSD {
			const format = "--max-cost-usd is for the whole race, where run %s has spent $%.4g " +
				"and its rivals hold $%.4g"
			return share, fault.New(fault.Usage, format, s.Run, s.Spend.CostUSD, takenDollars).
				ThenDo(r.moreDollars(s))
		}
	}
	return share, nil
}

// Fault returns a rival's fault. If its share is used up, the fault is reworded in terms of the whole race.
func (r Rivals) Fault(s State) *fault.Error {
	if s.Fault == nil || s.Fault.Code != fault.BudgetExhausted ||
		s.Spend.Time >= time.Duration(s.Terms.Budget.MaxTime) {
		return s.Fault
	}
	next := r.moreDollars(s)
	if s.Spend.Budgeted() >= s.Terms.Budget.MaxCalls && (s.Failure == nil || s.Failure.Class != agent.Budget) {
		next = r.moreCalls(s)
	}
	calls, dollars := r.Budget()
	if s.Failure != nil && s.Failure.Class == agent.Budget && s.Spend.CostUSD < s.Terms.Budget.MaxCostUSD &&
		r.overspent() {
		const format = "the run has spent $%.4g, and its rivals the rest of the race's $%g"
		return fault.New(fault.BudgetExhausted, format, s.Spend.CostUSD, dollars).
			ThenDo(next)
	}
	const format = "%s; that is its share of the race's %d calls and $%g"
	return fault.New(fault.BudgetExhausted, format, s.Fault.Message, calls, dollars).ThenDo(next)
}

// overspent reports whether a rival's last request took it past its share.
func (r Rivals) overspent() bool {
	return slices.ContainsFunc(r, func(s State) bool { return s.Spend.CostUSD > s.Terms.Budget.MaxCostUSD })
}

func (r Rivals) moreCalls(s State) fault.Action {
	taken, _ := r.heldByOthers(s.Run)
	more := taken + max(s.Spend.Budgeted()+2, s.Terms.Budget.MaxCalls)
	return fault.VerbResume.On(s.Run, "--max-calls", strconv.Itoa(more))
}

func (r Rivals) moreDollars(s State) fault.Action {
	_, taken := r.heldByOthers(s.Run)
	more := taken + 2*max(s.Terms.Budget.MaxCostUSD, s.Spend.CostUSD)
	return fault.VerbResume.On(s.Run, "--max-cost-usd", fmt.Sprintf("%g", math.Ceil(more*100)/100))
}

// Contenders returns the rivals that have not been rejected. A rival may be
// accepted only as the last of them, so no two can land.
func (r Rivals) Contenders() Rivals {
	return slices.DeleteFunc(slices.Clone(r), func(s State) bool { return s.Status == StatusRejected })
}
