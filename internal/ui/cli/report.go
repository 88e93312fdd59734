package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/report"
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
	command.Flags().StringVar(&page, "html", "",
		"write one self-contained page, with the diff and screenshots, to `FILE`, or to stdout with -")
	command.Flags().BoolVar(&options.Unseal, "unseal", false,
		"with --html, include a sealed run's output and screenshots, unencrypted")
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		if command.Flags().Changed("html") {
			if err := s.checkPageName(page); err != nil {
				return err
			}
		}
		result, err := s.app.History.Status(ctx, optional(args))
		if err != nil {
			return err
		}
		timeline, err := s.app.History.Timeline(ctx, result.ID)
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
	summary := report.Summarize(result, report.SummaryOptions{Full: true})
	out.headline(summary)
	out.rows(summary.Except(report.TopicNext)...)
	out.line("")
	var rows [][]string
	for _, moment := range timeline {
		took := ""
		if moment.Seconds > 0 {
			took = report.Seconds(moment.Seconds)
		}
		at, who := moment.At.Local().Format(time.DateTime), strings.TrimSpace(moment.Agent+" "+moment.Model)
		rows = append(rows, []string{at, moment.Name(), who, moment.Mark(), took, moment.Detail})
	}
	out.table(rows)
}
