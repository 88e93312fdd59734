package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/ui/web"
)

func (s *session) reportCommand() *cobra.Command {
	var page string
	var options web.Options
	command := &cobra.Command{
		Use:     "report [RUN]",
		Short:   "Show a run in full: its plan, each step and each decision",
		Example: "  landrail report 12\n  landrail report 12 --html report.html",
		Args:    cobra.MaximumNArgs(1), ValidArgsFunction: s.completeRuns,
	}
	command.Flags().
		StringVar(&page, "html", "", "write one self-contained page, with the diff and screenshots, to `FILE`, or to stdout with -")
	command.Flags().
		BoolVar(&options.Unseal, "unseal", false, "with --html, include a sealed run's output and screenshots, unencrypted")
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		if command.Flags().Changed("html") {
			if err := s.checkPageName(page); err != nil {
				return err
			}
		}
		result, err := s.app.Status(ctx, optional(args))
		if err != nil {
			return err
		}
		timeline, err := s.app.Timeline(ctx, result.ID)
		if err != nil {
			return err
		}
		if page != "" {
			if err := s.writePage(ctx, page, result, timeline, options); err != nil || !s.json {
				return err
			}
		}
		result.OK = true
		if s.json { // the run's own fault is part of what was asked for
			return s.printJSON(struct {
				*report.Report
				Timeline []report.Moment `json:"timeline"`
			}{Report: result, Timeline: timeline})
		}
		printFullReport(s.stdout, result, timeline)
		return nil
	})
	return command
}

func printFullReport(out *screen, result *report.Report, timeline []report.Moment) {
	printSummary(out, result)
	if result.Candidate != nil {
		printPlan(out, result.Plan)
	}
	if result.Answer != "" {
		out.field("answer", "")
		out.quote(result.Answer)
	}
	printVersions(out, result)
	out.field("sandbox", "%s; permissions %s", result.Sandbox, result.Posture.Permissions)
	out.line("")
	var rows [][]string
	for _, moment := range timeline {
		mark, took := "✓", ""
		if !moment.OK {
			mark = "✗"
		}
		if moment.Seconds > 0 {
			took = report.ShortDuration(time.Duration(moment.Seconds * float64(time.Second)))
		}
		rows = append(rows, []string{
			moment.At.Local().
				Format(time.DateTime),
			moment.What,
			strings.TrimSpace(moment.Agent + " " + moment.Model),
			mark,
			took,
			moment.Detail,
		})
	}
	out.table(rows)
}

// printVersions lists the trees that restore can go back to, if there is a choice.
func printVersions(out *screen, report *report.Report) {
	if len(report.Candidates) == 0 || len(report.Candidates) == 1 && report.Candidates[0].Current {
		return
	}
	label := "trees"
	for _, version := range report.Candidates {
		line := version.Description + ", by " + cmp.Or(version.Agent, "you")
		if version.Note != "" {
			line += ", after your note: " + ansi.Truncate(oneLine(version.Note), 40, "…")
		}
		if version.Current {
			line += " (the candidate)"
		}
		out.field(label, "%s  %s", run.Short(version.Tree), line)
		label = ""
	}
	out.field(
		"",
		"`landrail diff %s --tree ID` shows one, and `landrail restore %[1]s --tree ID` goes back to it",
		report.ID,
	)
}
