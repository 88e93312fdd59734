package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/run"
)

// A summary shows this much of a long list or text.
const (
	briefFiles     = 12
	fullFiles      = 30
	accountLines   = 6
	accountColumns = 100
)

func (r *Report) problemRows() (rows []Row) {
	add := func(severity Severity, what, text string) {
		rows = append(rows, Row{Severity: severity, Lead: severity.Mark() + " " + what, Text: text})
	}
	for _, row := range r.faultRows() {
		add(row.Severity, row.Lead, row.Text)
	}
	for _, question := range r.Questions {
		add(Warning, "question:", DescribeQuestion(question))
	}
	for _, c := range r.Checks {
		if severity, remark := c.Verdict(); severity >= Warning {
			add(severity, "check "+remark+":", c.Title())
		}
	}
	for _, finding := range r.Findings() {
		if finding.Blocks() {
			add(Bad, "blocker:", run.Describe(finding))
		}
	}
	if r.Review == nil && r.Candidate != nil && !r.State.AtWork() {
		add(Warning, "unreviewed:", "no reviewer has judged this change")
	}
	return rows
}

// warningRows say "none" only of a reviewed candidate with no problems, since that reads as an all-clear.
func (r *Report) warningRows(noProblems bool) (rows []Row) {
	for _, flag := range r.Flags {
		rows = append(rows, FlagRow(flag))
	}
	for _, s := range r.Switches {
		text := fmt.Sprintf("%s took over from %s as %s (%s)", s.To, s.From, s.Role, s.After)
		rows = append(rows, Row{Severity: Warning, Lead: "failover:", Text: text})
	}
	for _, warning := range r.Warnings {
		rows = append(rows, Row{Severity: Warning, Text: warning})
	}
	if len(rows) == 0 && noProblems && r.Review != nil {
		rows = []Row{{Severity: Good, Lead: "none"}}
	}
	return labelled("warnings", rows)
}

// FlagRow shows something unusual about a candidate.
func FlagRow(flag run.RiskFlag) Row {
	return Row{Severity: Warning, Lead: flag.Code + ":", Text: flag.Message}
}

// affectedChecks leaves out the checks of the projects that the change does not affect, which may be many.
func (r *Report) affectedChecks() []Check {
	return slices.DeleteFunc(slices.Clone(r.Checks), func(c Check) bool { return c.Unaffected })
}

func (r *Report) checkRows(outputLines int) (rows []Row) {
	checks := r.affectedChecks()
	for _, c := range checks {
		if lines := strings.Split(strings.TrimSpace(c.Output), "\n"); outputLines > 0 && len(lines) > outputLines {
			c.Output = strings.Join(lines[len(lines)-outputLines:], "\n")
		}
		rows = append(rows, c.Rows()...)
	}
	if others := len(r.Checks) - len(checks); others > 0 {
		text := run.Count(others, "check", "checks") + " of unaffected projects did not run"
		rows = append(rows, Row{Lead: Neutral.Mark(), Text: text})
	}
	for _, note := range r.TestNotes {
		rows = append(rows, Row{Lead: Neutral.Mark(), Text: note})
	}
	return labelled("checks", rows)
}

// Rows show a check's result and output, then what the sandbox kept from it, then its screenshots.
func (c Check) Rows() []Row {
	severity, remark := c.Verdict()
	rows := []Row{{
		Severity: severity,
		Lead:     severity.Mark(),
		Text:     c.Title() + " (" + remark + ")",
		Quote:    c.Output,
		Verbatim: true,
	}}
	rows = append(rows, HintRows(c.Withheld)...)
	for _, shot := range c.Screenshots {
		rows = append(rows, Row{Label: "picture", Text: shot.Scenario + ": " + shot.Path})
	}
	return rows
}

// HintRows show what the sandbox kept from a check. The label says how sure it is that this made the check fail.
func HintRows(hints []check.Hint) (rows []Row) {
	for _, hint := range hints {
		row := Row{Label: "perhaps", Text: hint.String()}
		if hint.Cause {
			row.Label = "because"
		}
		rows = append(rows, row)
	}
	return rows
}

// Findings returns those of the candidate's review, if it has one.
func (r *Report) Findings() []agent.Finding {
	if r.Review == nil {
		return nil
	}
	return r.Review.Findings
}

func (r *Report) reviewRows() []Row {
	var earlier []Row
	for _, finding := range r.EarlierFindings {
		row := FindingRow(finding.Finding)
		if finding.Blocks() && r.Review != nil { // the latest review no longer reports it
			row.Severity, row.Lead = Good, "fixed"
		}
		earlier = append(earlier, row)
	}
	return append(
		labelled("review", append(verdictRows(r.Review), r.dependenceRows()...)),
		labelled("earlier", earlier)...)
}

// dependenceRows say that the review is not independent, unless a flag does.
func (r *Report) dependenceRows() []Row {
	if r.Review == nil || r.Review.Independent || len(r.Review.Reviewers) > 0 {
		return nil
	}
	for _, flag := range r.Flags {
		if flag.Code == run.FlagReviewNotIndependent {
			return nil
		}
	}
	return []Row{{Text: "not independent, because no agent of a second vendor was ready"}}
}

func verdictRows(review *Review) []Row {
	if review == nil {
		return nil
	}
	if len(review.Reviewers) > 0 {
		return panelRows(review)
	}
	rows := []Row{{Text: fmt.Sprintf("%s: %s. %s", review.Agent, FindingCounts(review.Findings), review.Summary)}}
	for _, finding := range review.Findings {
		rows = append(rows, FindingRow(finding))
	}
	return rows
}

// FindingRow shows a reviewer's finding with its place.
func FindingRow(finding agent.Finding) Row {
	row := Row{Severity: Warning, Lead: finding.Severity, Text: run.Describe(finding)}
	if finding.Blocks() {
		row.Severity = Bad
	}
	return row
}

func (r *Report) fileRows(full bool) (rows []Row) {
	if r.Candidate == nil {
		return nil
	}
	files, limit := r.Candidate.Files, briefFiles
	if full {
		limit = fullFiles
	}
	for _, file := range files[:min(len(files), limit)] {
		text := fmt.Sprintf("%-8s %s", file.Status, safetext.Name(file.Path))
		if full {
			text += fmt.Sprintf("  +%d -%d", file.Added, file.Removed)
		}
		rows = append(rows, Row{Text: text})
	}
	if more := len(files) - limit; more > 0 {
		rows = append(rows, Row{Text: fmt.Sprintf("and %d more", more)})
	}
	rows = labelled("files", rows)
	if left := r.Candidate.LeftOut; left != nil {
		text := run.SomePaths(left.Paths) + ", which the checks create"
		if r.State != run.StatusLanded {
			text += fmt.Sprintf("; `%s` undoes that", fault.VerbRestore.On(r.ID, "--tree", run.Short(left.Tree)))
		}
		rows = append(rows, Row{Label: "left out", Text: text})
	}
	return rows
}

func (r *Report) accountRows(full bool) []Row {
	if r.Summary == "" {
		return nil
	}
	row := Row{Label: "summary", Text: "by the implementer:", Quote: r.Summary}
	if !full {
		// Lines are counted as a terminal would wrap them, so that one long line cannot fill the screen.
		lines := strings.Split(ansi.Wrap(strings.TrimSpace(safetext.Text(r.Summary)), accountColumns, ""), "\n")
		if len(lines) > accountLines {
			lines = append(lines[:accountLines], "…")
		}
		row.Quote = strings.Join(lines, "\n")
	}
	return []Row{row}
}
