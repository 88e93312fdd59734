package report

import (
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/run"
)

// needRows are the question about what the checks need. They name every file, since all of them would be allowed.
func (r *Report) needRows() []Row {
	if len(r.Needs) == 0 {
		return nil
	}
	return append(
		labelled("needs", allowanceRows(r.Needs)),
		Row{Label: "allow", Text: "is remembered for this repository, until `landrail trust --withdraw`"},
		Row{
			Label: "deny",
			Text:  "goes on without, so some tests may not run, and a check that stays red needs a waiver",
		},
	)
}

// generatedRows name the files that the checks took from the person's checkout, and not from the candidate.
func (r *Report) generatedRows() []Row {
	names := check.Names(r.Allowed, check.GeneratedFile, check.GeneratedFolder)
	if len(names) == 0 || r.Candidate == nil {
		return nil
	}
	return []Row{{Text: "copied from your checkout, not regenerated: " + run.SomePaths(names)}}
}

func allowanceRows(needs []check.Need) (rows []Row) {
	for _, group := range run.GroupNeeds(needs) {
		rows = append(rows, Row{Text: group.What + ", " + group.Effect + ":"})
		for _, name := range group.Names {
			rows = append(rows, Row{Lead: "-", Text: safetext.Name(name)})
		}
	}
	return rows
}
