package cli

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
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
	summary := report.Summarize(r, report.SummaryOptions{})
	s.stdout.headline(summary)
	s.stdout.rows(summary.Except()...)
	return nil
}

// printBrief prints the outcome of a person's decision, and sets the exit status.
func (s *session) printBrief(r *report.Report, outcome string) error {
	s.exit = r.Exit()
	switch {
	case s.json:
		return s.printJSON(r)
	case r.Refused:
		s.printFault(r.Fault())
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

// printSummary prints a run without its next commands, for a caller that goes on to ask what to do.
func printSummary(out *screen, r *report.Report) {
	summary := report.Summarize(r, report.SummaryOptions{})
	out.headline(summary)
	out.rows(summary.Except(report.TopicNext)...)
}

func (s *screen) headline(summary report.Summary) {
	state := s.paintSeverity(summary.Severity, summary.State)
	if word := summary.Assurance; word != "" {
		state += "  " + s.paintSeverity(report.AssuranceSeverity(word), string(word))
	}
	s.line("#%s %s  %s", summary.ID, state, summary.Size)
}

// rows draws rows of a summary.
func (s *screen) rows(rows ...report.Row) {
	for _, row := range rows {
		if row.Lead == "" {
			s.field(row.Label, "%s", s.paintSeverity(row.Severity, row.Text))
		} else {
			s.field(row.Label, "%1s %s", s.paintSeverity(row.Severity, row.Lead), row.Text)
		}
		s.quote(row.Quote)
	}
}

func (s *screen) paintSeverity(severity report.Severity, text string) styled {
	switch severity {
	case report.Good:
		return s.paint(ansi.Green, text)
	case report.Warning:
		return s.paint(ansi.Yellow, text)
	case report.Bad:
		return s.paint(ansi.Red, text)
	default:
		return styled(oneLine(text))
	}
}
