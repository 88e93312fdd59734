package report

import (
	"fmt"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/run"
)

// Reviewer is the verdict of one of several reviewers.
type Reviewer struct {
	// Name is the name that the configuration gives the reviewer, or else its number.
	Name string `json:"name"`
	// Agent is the agent that was called.
	Agent string `json:"agent"`
	// Verdict is `pass` or `fail`.
	Verdict string `json:"verdict"`
	// Independent is true if that agent's vendor is known to differ from the vendors that wrote the change.
	Independent bool `json:"independent"`
	// Summary is the agent's own summary.
	Summary string `json:"summary"`
}

// Examination is the tests that an examiner wrote, and how they fared on the candidate.
type Examination struct {
	// Agent is the agent that wrote the tests.
	Agent string `json:"agent"`
	// Result is `passed`, `failed`, or `not_run` if no check has run with the tests on this candidate.
	Result check.Status `json:"result"`
	// FailOnBase is true if the tests pass on the candidate and were seen to fail without the change.
	FailOnBase bool `json:"fail_on_base"`
	// Tests are the examiner's files, which are not part of the candidate.
	Tests []run.ExamFile `json:"tests"`
}

func reviewersOf(panel []run.Opinion) (reviewers []Reviewer) {
	for _, opinion := range panel {
		reviewers = append(reviewers, Reviewer{
			Name: opinion.Seat.Name, Agent: opinion.Agent, Verdict: opinion.Verdict.Verdict,
			Independent: opinion.Independent, Summary: opinion.Summary,
		})
	}
	return reviewers
}

func examinationOf(s run.State) *Examination {
	if s.Exam == nil {
		return nil
	}
	examination := &Examination{Agent: s.Exam.Agent, Result: notRun, Tests: s.Exam.Files}
	if result := s.ExamResult(); result != nil && len(result.Results) > 0 {
		examination.Result, examination.FailOnBase = check.Passed, result.FailOnBase
		if len(result.Failed()) > 0 {
			examination.Result = check.Failed
		}
	}
	return examination
}

// panelRows give each reviewer's verdict, and then the findings of all of them.
func panelRows(review *Review) (rows []Row) {
	for _, reviewer := range review.Reviewers {
		row := Row{Severity: Good, Text: fmt.Sprintf("%s by %s (%s)", reviewer.Verdict, reviewer.Agent, reviewer.Name)}
		if reviewer.Verdict != agent.Pass {
			row.Severity = Bad
		}
		if !reviewer.Independent {
			row.Text += ", not independent"
		}
		row.Lead, row.Quote = row.Severity.Mark(), reviewer.Summary
		rows = append(rows, row)
	}
	for _, finding := range review.Findings {
		rows = append(rows, FindingRow(finding), Row{Text: "reported by " + finding.ReportedBy})
	}
	return rows
}

// examRows say how the examiner's tests fared, and where to read them.
func (r *Report) examRows() []Row {
	exam := r.Examination
	if exam == nil {
		return nil
	}
	severity, outcome := Warning, "have not run on this change"
	switch {
	case exam.Result == check.Passed && exam.FailOnBase:
		severity, outcome = Good, "pass, and fail without the change"
	case exam.Result == check.Passed:
		outcome = "break no check, but were not seen to fail without the change, so they may not test it"
	case exam.Result == check.Failed && r.Review != nil && r.Review.Verdict == agent.Pass:
		outcome = "fail; the reviewer saw that, and passed the change"
	case exam.Result == check.Failed:
		severity, outcome = Bad, "fail"
	}
	var paths []string
	for _, file := range exam.Tests {
		paths = append(paths, file.Path)
	}
	return labelled("examiner", []Row{
		{Severity: severity, Lead: severity.Mark(), Text: "the hidden tests by " + exam.Agent + " " + outcome},
		{Text: "read " + run.SomePaths(paths) + " with `landrail logs " + r.ID + "`"},
	})
}

func examOutcome(e run.Examined) Outcome {
	switch {
	case len(e.Results) == 0:
		return Outcome{OK: true, Severity: Warning, Detail: "no check that passes could run the examiner's tests"}
	case len(e.Failed()) > 0:
		return Outcome{OK: true, Severity: Warning, Detail: "the examiner's tests fail; the reviewer judges why"}
	}
	return outcome(true, "the checks pass with the examiner's tests")
}
