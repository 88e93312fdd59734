package inbox

import (
	"cmp"
	"slices"

	"github.com/landrail/landrail/internal/run"
)

// A Risk is how much a careless answer to an item could cost.
type Risk string

// The risks.
const (
	// RiskHigh widens what a program may do, or takes a change that the checks do not vouch for.
	RiskHigh Risk = "high"
	// RiskMedium is halted work, or a change with something unusual.
	RiskMedium Risk = "medium"
	// RiskLow is routine.
	RiskLow Risk = "low"
)

var riskOrder = []Risk{RiskHigh, RiskMedium, RiskLow}

// itemOrder puts first, within one risk, what holds work up.
var itemOrder = []Kind{
	Host,
	Permission,
	Setup,
	Allowance,
	Approval,
	Workflow,
	Failover,
	Question,
	Plan,
	Failure,
	Waiver,
	Candidate,
	Landing,
	Mail,
	Memory,
}

// assuranceOrder puts first, within one risk and kind, the change that needs the closest reading.
var assuranceOrder = []run.Assurance{run.Suspect, run.Untested, run.Tested, run.Proven, run.NoCode, ""}

// graveFlags are those under which a green result may mean nothing.
var graveFlags = []string{
	"unconfined",
	"checks_edited",
	"old_tests_fail",
	"no_checks",
	"unchecked_change",
	"unreadable_change",
	"ignored_source",
}

func (i Item) risk() Risk {
	switch i.Kind {
	case Failover, Question, Plan, Failure:
		return RiskMedium
	case Landing, Mail, Memory:
		return RiskLow
	case Candidate:
		if len(i.Flags) == 0 && i.Assurance != run.Untested {
			return RiskLow
		} else if i.graveFlags() == 0 && i.Assurance != run.Suspect {
			return RiskMedium
		}
	}
	return RiskHigh
}

func (i Item) graveFlags() (count int) {
	for _, flag := range i.Flags {
		if slices.Contains(graveFlags, flag.Code) {
			count++
		}
	}
	return count
}

// Rank gives each item its risk, and sorts by the rule in docs/reference/history.md.
func Rank(items []Item) {
	for i := range items {
		items[i].Risk = items[i].risk()
	}
	slices.SortStableFunc(items, func(a, b Item) int {
		return cmp.Or(
			slices.Index(riskOrder, a.Risk)-slices.Index(riskOrder, b.Risk),
			slices.Index(itemOrder, a.Kind)-slices.Index(itemOrder, b.Kind),
			slices.Index(assuranceOrder, a.Assurance)-slices.Index(assuranceOrder, b.Assurance),
			b.graveFlags()-a.graveFlags(), len(b.Flags)-len(a.Flags), b.Lines-a.Lines, a.Since.Compare(b.Since))
	})
}
