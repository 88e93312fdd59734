package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// ready returns the report of a run with nothing against it.
func ready() *Report {
	return &Report{
		OK:    true,
		ID:    "7",
		State: run.StatusReady,
		Goal:  "make the last attempt",
		Next:  "landrail accept 7",
		Candidate: &Tree{
			Tree:  strings.Repeat("a", 40),
			Files: []repo.Change{{Path: "retry.go", Status: "modified", Added: 5, Removed: 1}},
		},
		Summary: "The loop stopped early.",
		Checks:  []Check{{Command: "go test", Result: check.Passed, Base: check.Passed}},
		Review:  &Review{Agent: "codex", Independent: true, Summary: "It is right."},
		Budget:  config.Budget{MaxCostUSD: 10},
		Spend:   Spend{Calls: 2, UnpricedCalls: 2, Seconds: 5.7},
	}
}

// draw writes each row as a line, with its quote after a bar.
func draw(rows []Row) string {
	var lines []string
	for _, row := range rows {
		line := strings.Join(strings.Fields(row.Label+" "+row.Lead+" "+row.Text), " ")
		if row.Quote != "" {
			line += " | " + row.Quote
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%v\nwant:\n%v", got, want)
	}
}

func TestSummaryOfARoutineRun(t *testing.T) {
	s := Summarize(ready(), SummaryOptions{})
	equal(t, s.State+"  "+s.Size, "ready  1 file +5 -1  tree aaaaaaaaaaaa")
	equal(t, s.Severity, Good)
	equal(t, len(s.Problems), 0)
	equal(t, draw(s.Except()), `goal make the last attempt
warnings none
checks ✓ go test (passed)
review codex: no blockers. It is right.
files modified retry.go
summary by the implementer: | The loop stopped early.
spend 2 calls, 5.7s, cost unknown
next landrail accept 7`)
}

func TestProblemsAreListedGravestFirst(t *testing.T) {
	r := ready()
	r.State, r.Code, r.Message = run.StatusFailed, fault.ChecksFailed, "a check fails\nand more"
	r.Questions = []journal.Question{{Subject: "which store?"}}
	r.Checks[0].Result = check.Failed
	r.Review.Findings = []agent.Finding{
		{Severity: "note", Message: "minor"},
		{Severity: "blocker", Path: "retry.go", Line: 3, Message: "it never ends"},
	}
	equal(t, draw(Summarize(r, SummaryOptions{}).Problems), `✗ checks_failed: a check fails
! question: which store?
✗ check failed, but passed before the change: go test
✗ blocker: retry.go:3: it never ends`)
}

func TestAFailedSetupIsNotCalledAFailedCheck(t *testing.T) {
	_, remark := Check{Result: check.Failed, Base: check.Passed, SetupFailed: true}.Verdict()
	equal(t, remark, "did not run, because a set-up command failed")
}

func TestOnlyAReviewedRunWithoutProblemsIsAllClear(t *testing.T) {
	for name, spoil := range map[string]func(*Report){
		"no review":    func(r *Report) { r.Review = nil },
		"failed check": func(r *Report) { r.Checks[0].Result = check.Failed },
		"fault":        func(r *Report) { r.Code = fault.BudgetExhausted },
		"flag":         func(r *Report) { r.Flags = []run.RiskFlag{{Code: "no_checks"}} },
		"failover":     func(r *Report) { r.Switches = []run.Switched{{From: "a", To: "b"}} },
		"warning":      func(r *Report) { r.Warnings = []string{"a file was left out"} },
	} {
		r := ready()
		spoil(r)
		s := Summarize(r, SummaryOptions{})
		rows := slices.Concat(s.Problems, s.Only(TopicWarnings))
		if len(rows) == 0 || slices.ContainsFunc(rows, func(row Row) bool { return row.Severity < Warning }) {
			t.Errorf("%s: the summary says %q", name, draw(rows))
		}
	}
}

func TestFileNamesAreQuoted(t *testing.T) {
	const name, quoted = "a\x1b[0m\n.txt", `"a\x1b[0m\n.txt"`
	r := ready()
	r.Candidate.Files[0].Path = name
	r.Review.Findings = []agent.Finding{{Severity: "blocker", Path: name, Message: "bad"}}
	for _, full := range []bool{false, true} {
		s := Summarize(r, SummaryOptions{Full: full})
		text := draw(slices.Concat(s.Problems, s.Except()))
		if strings.Count(text, quoted) != 3 || strings.Contains(text, "\x1b") {
			t.Errorf("the summary is %q", text)
		}
	}
}

func TestOnlyAFullSummaryKeepsLongTextsWhole(t *testing.T) {
	r := ready()
	long := strings.Repeat("word ", 1000) + "END"
	r.Goal, r.Summary = long, long
	r.Questions = []journal.Question{{Detail: long}}
	for i := range briefFiles {
		r.Candidate.Files = append(r.Candidate.Files, repo.Change{Path: fmt.Sprint(i)})
	}
	brief, full := draw(Summarize(r, SummaryOptions{}).Except()), draw(Summarize(r, SummaryOptions{Full: true}).Except())
	equal(t, strings.Count(brief, "END"), 0)
	equal(t, strings.Count(full, "END"), 3)
	equal(t, strings.Contains(brief, "and 1 more"), true)
	equal(t, strings.Contains(full, "and 1 more"), false)
}

func TestOutputLinesKeepsTheEnd(t *testing.T) {
	r := ready()
	r.Checks[0].Output = "one\ntwo\nthree\n"
	equal(t, Summarize(r, SummaryOptions{OutputLines: 2}).Only(TopicChecks)[0].Quote, "two\nthree")
	equal(t, r.Checks[0].Output, "one\ntwo\nthree\n")
}

func TestAFullSummarySaysWhenTheCostLimitMayBeExceeded(t *testing.T) {
	r := ready()
	for _, binding := range []bool{false, true} {
		r.Spend.CostCeilingBinding = binding
		spend := draw(Summarize(r, SummaryOptions{Full: true}).Only(TopicSpend))
		equal(t, strings.Contains(spend, "the $10 limit may be exceeded"), !binding)
	}
}

func TestAnEarlierBlockerIsFixedOnlyOnceAReviewDropsIt(t *testing.T) {
	r := ready()
	r.EarlierFindings = []run.Tracked{{Finding: agent.Finding{Severity: "blocker", Message: "too slow"}}}
	equal(t, draw(Summarize(r, SummaryOptions{}).Only(TopicReview)[1:]), "earlier fixed too slow")
	r.Review = nil
	equal(t, draw(Summarize(r, SummaryOptions{}).Only(TopicReview)), "earlier blocker too slow")
}

func TestTotalsNeverPassWhatDidNotRun(t *testing.T) {
	r := ready()
	r.Sandbox, r.Review = "native", nil
	r.Checks = append(r.Checks, Check{Command: "lint", Result: notRun, Base: notRun})
	equal(t, draw(Totals(r)), `change 1 file +5 -1 tree aaaaaaaaaaaa
checks 1 of 2 passed sandbox: native
review none
cost unknown 2 calls, 5.7s`)
}
