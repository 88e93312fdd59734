package report

import (
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/run"
)

// Totals returns four rows that sum a run up at a glance: the change, the checks, the review and the cost.
func Totals(r *Report) []Row {
	return []Row{r.changeTotal(), r.checksTotal(), r.reviewTotal(), r.costTotal()}
}

func (r *Report) changeTotal() Row {
	if r.Candidate == nil {
		return Row{Label: "change", Lead: "none"}
	}
	return Row{Label: "change", Lead: filesSize(r.Candidate.Files), Text: "tree " + run.Short(r.Candidate.Tree)}
}

// checksTotal is as severe as the worst of the checks.
func (r *Report) checksTotal() Row {
	row := Row{Label: "checks", Lead: "none", Text: "sandbox: " + r.Sandbox}
	passed, checks := 0, r.affectedChecks()
	for _, c := range checks {
		severity, _ := c.Verdict()
		row.Severity = max(row.Severity, severity)
		if severity == Good {
			passed++
		}
	}
	if len(r.Checks) > 0 {
		row.Lead = fmt.Sprintf("%d of %d passed", passed, len(checks))
	}
	return row
}

func (r *Report) reviewTotal() Row {
	if r.Review == nil {
		return Row{Label: "review", Lead: "none"}
	}
	row := Row{Label: "review", Severity: Good, Lead: "passed", Text: FindingCounts(r.Review.Findings)}
	if slices.ContainsFunc(r.Review.Findings, agent.Finding.Blocks) {
		row.Severity, row.Lead = Bad, "blocked"
	}
	return row
}

func (r *Report) costTotal() Row {
	row := Row{Label: "cost", Lead: "unknown", Text: callsAndTime(r.Spend)}
	if r.Spend.CostUSD != nil {
		row.Lead = Dollars(*r.Spend.CostUSD)
		if r.Spend.UnpricedCalls > 0 {
			row.Lead += " or more"
		}
	}
	return row
}
