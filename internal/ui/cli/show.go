package cli

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check/diagnose"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// How much of a long list or text the summary of a run shows.
const (
	filesShown   = 12
	summaryLines = 6
)

func payer(p agent.Payer) string {
	if p == agent.PayerOwn {
		return "its own account"
	}
	return string(p)
}

// printReport prints a run in full, and sets the exit status.
func (s *session) printReport(r *report.Report) error {
	s.exit = r.Exit()
	if s.json || r.Refused {
		return s.printBrief(r, "")
	}
	if r.Answer != "" && r.OK {
		_, err := fmt.Fprintln(s.stdout, safetext.Text(r.Answer))
		return err
	}
	printSummary(s.stdout, r)
	for _, notice := range r.Notices {
		s.stdout.field("note", "%s", notice)
	}
	if len(r.Choices) > 0 {
		s.stdout.field("choices", "%s", strings.Join(r.Choices, ", "))
	}
	if r.Race != nil {
		s.stdout.field("rival", "landrail status %s", r.Race.NextRival())
	}
	if r.Next != "" {
		s.stdout.field("next", "%s", r.Next)
	}
	return nil
}

// printBrief prints the outcome of a person's decision, and sets the exit status.
func (s *session) printBrief(r *report.Report, outcome string) error {
	s.exit = r.Exit()
	switch {
	case s.json:
		return s.printJSON(r)
	case r.Refused:
		s.printFault(&fault.Error{Code: r.Code, Message: r.Message, Next: r.Next})
		return nil
	}
	s.stdout.line("#%s %s", r.ID, outcome)
	for _, notice := range r.Notices {
		s.stdout.line("%s", notice)
	}
	if r.Next != "" {
		s.stdout.line("next: %s", r.Next)
	}
	return nil
}

// printSummary is what a person decides on. What is unusual comes first.
func printSummary(out *screen, r *report.Report) {
	colour := ansi.Green
	if r.Code != "" {
		colour = ansi.Red
	}
	out.line(
		"#%s %s  %s",
		r.ID,
		out.paint(colour, strings.TrimSpace(string(r.State)+" "+string(r.Step))),
		styled(report.ChangeSize(r.Candidate)),
	)
	out.field("goal", "%s", ansi.Truncate(oneLine(r.Goal), 200, "…"))
	if r.Code != "" {
		first, rest, _ := strings.Cut(strings.TrimSpace(r.Message), "\n")
		out.field("why", "%s: %s", r.Code, first)
		out.quote(rest)
	}
	if r.Waits != nil {
		out.field("waits", "%s", r.Waits.Message)
	}
	if r.Team != nil && len(r.Team.Workers) > 0 {
		out.field("workers", "%s", strings.Join(r.Team.Workers, ", "))
	}
	printRace(out, r.Race, r.ID)
	for _, question := range r.Questions {
		printQuestion(out, question)
	}
	label := "unusual"
	for _, flag := range r.Flags {
		out.field(label, "%s %s", out.paint(ansi.Yellow, flag.Code+":"), flag.Message)
		label = ""
	}
	for _, switched := range r.Switches {
		out.field(label, "%s", report.SwitchLine(switched))
		label = ""
	}
	for _, warning := range r.Warnings {
		out.field(label, "%s", warning)
		label = ""
	}
	if label != "" && r.Review != nil {
		out.field(label, "nothing")
	}
	if r.Candidate == nil {
		printPlan(out, r.Plan)
	}
	printFiles(out, r.Candidate)
	if r.Summary != "" {
		out.field("summary", "by the implementer:")
		out.quote(firstLines(r.Summary, summaryLines))
	}
	printChecks(out, r.Checks)
	if r.Tests != "" {
		out.field("tests", "%s", r.Tests)
	}
	printReview(out, "review", r.Review)
	label = "earlier"
	for _, finding := range r.Earlier() {
		printFinding(out, label, finding)
		label = ""
	}
	out.field("spend", "%s", report.SpendLine(r.Spend))
	if r.Accepted != nil && r.Accepted.Waiver != "" {
		out.field("waived", "%s", r.Accepted.Waiver)
	}
	if r.Rejection != "" {
		out.field("rejected", "%s", r.Rejection)
	}
	if r.Landed != nil {
		out.field("landed", "%s", report.LandedLine(r.Landed))
	}
}

func printFiles(out *screen, candidate *report.Tree) {
	if candidate == nil {
		return
	}
	label := "files"
	for _, file := range candidate.Files[:min(len(candidate.Files), filesShown)] {
		out.field(label, "%-8s %s", file.Status, safetext.Name(file.Path))
		label = ""
	}
	if more := len(candidate.Files) - filesShown; more > 0 {
		out.field("", "and %d more", more)
	}
}

var standingColours = map[report.Standing]ansi.BasicColor{
	report.Good:     ansi.Green,
	report.Doubtful: ansi.Yellow,
	report.Bad:      ansi.Red,
}

func printChecks(out *screen, checks []report.Check) {
	label := "checks"
	for _, check := range checks {
		standing, remark := check.Standing()
		mark := styled(standing.Mark())
		if colour, ok := standingColours[standing]; ok {
			mark = out.paint(colour, standing.Mark())
		}
		out.field(label, "%s %s (%s)", mark, check.Title(), remark)
		out.quote(check.Output)
		printWithheld(out, check.Withheld)
		for _, shot := range check.Screenshots {
			out.field("", "  %s: %s", shot.Scenario, shot.Path)
		}
		label = ""
	}
}

func printWithheld(out *screen, hints []diagnose.Hint) {
	for _, hint := range hints {
		out.field(report.HintLabel(hint), "%s", hint)
	}
}

func printPlan(out *screen, plan *report.Plan) {
	if plan == nil {
		return
	}
	by := plan.Agent
	if plan.Edited {
		by += " and you"
	}
	out.field("plan", "by %s:", by)
	out.quote(plan.String())
	printReview(out, "advice", plan.Advice)
}

func printReview(out *screen, label string, review *report.Review) {
	if review == nil {
		return
	}
	out.field(label, "%s: %s. %s", review.Agent, report.FindingCounts(review.Findings), review.Summary)
	for _, finding := range review.Findings {
		printFinding(out, "", finding)
	}
}

func printFinding(out *screen, label string, finding agent.Finding) {
	colour := ansi.Yellow
	if finding.Blocks() {
		colour = ansi.Red
	}
	out.field(label, "%s %s", out.paint(colour, finding.Severity), run.Describe(finding))
}

// firstLines cuts text to about n lines of a terminal.
func firstLines(text string, n int) string {
	lines := strings.Split(ansi.Wrap(strings.TrimSpace(safetext.Text(text)), 100, ""), "\n")
	if len(lines) > n {
		lines = append(lines[:n], "…")
	}
	return strings.Join(lines, "\n")
}
