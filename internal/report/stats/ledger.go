package stats

import (
	"cmp"
	"slices"

	"github.com/landrail/landrail/internal/agent"
)

// A Ledger holds the records by role, agent and model.
type Ledger map[[3]string]*Agent

// Enter counts one run.
func (l Ledger) Enter(tally Tally) {
	for _, part := range tally.Parts {
		record := l.record(part.Role, part.Agent, part.Model)
		record.Runs++
		for _, call := range part.Calls {
			record.add(call.totals())
		}
		if record.Work != nil {
			record.credit(part)
		}
	}
}

func (c Call) totals() CallTotals {
	totals := CallTotals{Calls: 1, Seconds: c.Took.Seconds()}
	if c.Failed {
		totals.FailedCalls = 1
	}
	if c.Cost.Known {
		totals.CostUSD = new(c.Cost.USD)
	}
	if !c.Cost.Whole {
		totals.UnpricedCalls = 1
	}
	return totals
}

func (w *Work) credit(part *Part) {
	w.Fixes += part.Fixes
	w.Revisions += part.Revisions
	if part.Judged {
		w.FirstPass.add(part.Passed)
	}
	if part.Decided {
		w.Accepted.add(part.Accepted)
	}
	if part.LostRace {
		w.LostRaces++
	}
}

// Report adds up the ledger. It is given the number of runs, and their repository or "" for all.
func (l Ledger) Report(repository string, runs int) *Report {
	report := &Report{Schema: "landrail.stats/v1", Repository: repository, Runs: runs, Agents: l.Agents()}
	for _, record := range report.Agents {
		report.Total.add(record.CallTotals)
	}
	report.Total.round()
	return report
}

func (l Ledger) record(role agent.Role, name, model string) *Agent {
	key := [3]string{string(role), name, model}
	if l[key] == nil {
		l[key] = (&Agent{Role: role, Agent: name, Model: model})
		if role == agent.Implementer {
			l[key].Work = &Work{}
		}
	}
	return l[key]
}

// Agents lists the records by role, the busiest first.
func (l Ledger) Agents() []Agent {
	records, roles := []Agent{}, agent.Roles()
	for _, record := range l {
		record.round()
		records = append(records, *record)
	}
	slices.SortFunc(records, func(a, b Agent) int {
		return cmp.Or(
			slices.Index(roles, a.Role)-slices.Index(roles, b.Role),
			b.Runs-a.Runs,
			cmp.Compare(a.Agent, b.Agent),
			cmp.Compare(a.Model, b.Model),
		)
	})
	return records
}
