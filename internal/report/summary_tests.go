package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/run"
)

// AssuranceSeverity says how the word bears on the decision to accept.
func AssuranceSeverity(word run.Assurance) Severity {
	switch word {
	case run.Proven:
		return Good
	case run.Untested:
		return Warning
	case run.Suspect:
		return Bad
	}
	return Neutral
}

// A testTally adds up the tests of a candidate's checks.
type testTally struct {
	counted                        bool
	passed, failed, skipped, added int
	// uncounted has the reasons why some checks' tests were not counted.
	uncounted []string
}

func tallyOf(checks *run.Checked) (t testTally) {
	if checks == nil {
		return t
	}
	for _, result := range checks.Results {
		if tests := result.Tests; tests != nil {
			t.counted = true
			t.passed, t.failed, t.skipped = t.passed+tests.Passed, t.failed+tests.Failed, t.skipped+tests.Skipped
		} else if result.Uncounted != "" && !slices.Contains(t.uncounted, result.Uncounted) {
			t.uncounted = append(t.uncounted, result.Uncounted)
		}
		if result.Changes != nil {
			t.added += result.Changes.Counts.Added
		}
	}
	return t
}

// String returns the counts and why any are missing. It is empty if no check looked for tests.
func (t testTally) String() string {
	why := strings.Join(t.uncounted, "; ")
	if !t.counted {
		if why == "" {
			return ""
		}
		return "not counted: " + why
	}
	text := fmt.Sprintf("%d passed", t.passed)
	add := func(n int, what string) {
		if n > 0 {
			text += fmt.Sprintf(", %d %s", n, what)
		}
	}
	add(t.failed, "failed")
	add(t.skipped, "skipped")
	add(t.added, "new")
	if why != "" {
		text += "; some checks were not counted: " + why
	}
	return text
}

// LeadUnnoticed is the lead of a surviving mutant's row. Such rows follow each other.
const LeadUnnoticed = "unnoticed"

// testRows give the counts, what the assurance rests on, and each breakage that no test noticed.
func (r *Report) testRows(full bool) (rows []Row) {
	if counts := r.tally.String(); counts != "" {
		rows = append(rows, Row{Text: counts})
	}
	if r.Assurance != "" {
		rows = append(rows, AssuranceRow(r.Assurance, r.AssuranceReason))
	}
	if r.Tests != "" && (full || r.Assurance == "") && r.Assurance != run.Suspect {
		rows = append(rows, Row{Text: r.Tests})
	}
	for _, mutant := range r.Mutants {
		if mutant.Outcome == check.Survived {
			rows = append(rows, Row{
				Severity: Warning,
				Lead:     LeadUnnoticed,
				Text:     fmt.Sprintf("%s:%d", safetext.Name(mutant.Path), mutant.Line),
				Quote:    "- " + mutant.Before + "\n+ " + mutant.After,
				Verbatim: true,
			})
		}
	}
	if ask := r.AskForTests(); ask != nil {
		rows = append(rows, Row{Text: "`" + ask.String() + "` asks the implementer for tests that notice"})
	}
	return labelled("tests", rows)
}

// AssuranceRow shows the word with what it rests on.
func AssuranceRow(word run.Assurance, reason string) Row {
	return Row{Severity: AssuranceSeverity(word), Lead: string(word) + ":", Text: reason}
}
