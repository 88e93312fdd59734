package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/report"
)

func (s *session) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status [RUN]",
		Short:   "Show a run; by default the latest of this repository",
		Long:    "The exit status is the one that `landrail run` gave, or 0 while the run is in progress.",
		Example: "  landrail status 12 --json",
		Args:    cobra.MaximumNArgs(1), ValidArgsFunction: s.completeRuns,
		RunE: s.action(func(ctx context.Context, args []string) error {
			if tasks.IsWorkflow(optional(args)) {
				return s.taskStatus(ctx, args[0])
			}
			report, err := s.app.History.Examine(ctx, optional(args))
			if err != nil {
				return err
			}
			return s.printReport(report)
		}),
	}
}

func (s *session) diffCommand() *cobra.Command {
	var raw, sinceLast, stat bool
	var tree string
	command := &cobra.Command{
		Use:   "diff [RUN] [PATH...]",
		Short: "Show a run's change",
		Example: `  landrail diff 12
  landrail diff 12 --stat
  landrail diff 12 src/ README.md
  landrail diff 12 --since-last
  landrail diff 12 --raw > change.patch`,
		Args: cobra.ArbitraryArgs, ValidArgsFunction: s.completeRuns,
		RunE: s.action(func(ctx context.Context, args []string) error {
			diff := s.app.History.DiffSoFar
			if sinceLast {
				diff = s.app.History.DiffSinceLook
			} else if tree != "" {
				diff = func(ctx context.Context, id string, out io.Writer) (*report.Report, error) {
					return s.app.History.DiffTree(ctx, id, tree, out)
				}
			}
			if len(args) > 1 || stat {
				diff = excerptOf(diff, args[min(len(args), 1):], stat)
			}
			switch {
			case s.json:
				return s.printDiffJSON(ctx, diff, optional(args))
			case raw && s.stdout.terminal == nil:
				_, err := diff(ctx, optional(args), history.ExactPatch{Writer: s.stdout})
				return err
			default:
				return s.pageDiff(ctx, diff, optional(args))
			}
		}),
	}
	command.Flags().BoolVar(&raw, "raw", false,
		"into a file or pipe, write the exact patch for git apply, binary files included")
	command.Flags().BoolVar(&sinceLast, "since-last", false,
		"show only what has changed since the last candidate whose diff you looked at")
	command.Flags().StringVar(&tree, "tree", "",
		"show the earlier candidate with this `ID`, which landrail report lists")
	command.Flags().BoolVar(&stat, "stat", false, "list the changed files with their numbers of lines")
	command.MarkFlagsMutuallyExclusive("tree", "since-last")
	command.MarkFlagsMutuallyExclusive("raw", "stat")
	return command
}

// A diffFunc writes a run's patch, whole or in part.
type diffFunc func(ctx context.Context, id string, out io.Writer) (*report.Report, error)

// printDiff prints a patch, and records that the person has seen it.
func (s *session) printDiff(ctx context.Context, to *screen, diff diffFunc, id string) error {
	var out io.Writer = to
	if to.colour {
		out = &diffPainter{out: out}
	}
	visible := safetext.Visible(out)
	report, err := diff(ctx, id, visible)
	if err := errors.Join(err, visible.Close()); err != nil {
		return err
	}
	if report.Candidate == nil && len(report.Notices) == 0 {
		s.stderr.line("run %s has no change", report.ID)
	}
	for _, notice := range report.Notices {
		s.stderr.line("%s", notice)
	}
	if err := s.app.History.MarkSeen(ctx, report); err != nil {
		s.stderr.line("it was not recorded that you have seen this diff: %s", err)
	}
	return nil
}

func (s *session) printDiffJSON(ctx context.Context, diff diffFunc, id string) error {
	var patch strings.Builder
	result, err := diff(ctx, id, &patch)
	if err != nil {
		return err
	}
	return s.printJSON(struct {
		outcome
		ID        string       `json:"id"`
		Candidate *report.Tree `json:"candidate"`
		Diff      string       `json:"diff"`
		Notices   []string     `json:"notices,omitempty"`
	}{outcome: success, ID: result.ID, Candidate: result.Candidate, Diff: patch.String(), Notices: result.Notices})
}

// A diffPainter colours each line of a patch by its first character.
type diffPainter struct {
	out     io.Writer
	midLine bool
}

var diffColours = map[byte]ansi.BasicColor{'+': ansi.Green, '-': ansi.Red, '@': ansi.Cyan, 'd': ansi.Yellow}

func (d *diffPainter) Write(p []byte) (int, error) {
	var painted strings.Builder
	for line := range strings.Lines(string(p)) {
		if colour, ok := diffColours[line[0]]; ok && !d.midLine {
			painted.WriteString(ansi.Style{}.ForegroundColor(colour).String())
		}
		text, ended := strings.CutSuffix(line, "\n")
		painted.WriteString(text)
		d.midLine = !ended
		if ended {
			painted.WriteString(ansi.ResetStyle + "\n")
		}
	}
	_, err := io.WriteString(d.out, painted.String())
	return len(p), err
}

func (s *session) logsCommand() *cobra.Command {
	var request history.LogRequest
	command := &cobra.Command{
		Use:     "logs [RUN]",
		Short:   "Show what a run's agents did and what its checks printed",
		Example: "  landrail logs 12 -f",
		Args:    cobra.MaximumNArgs(1), ValidArgsFunction: s.completeRuns,
		RunE: s.action(func(ctx context.Context, args []string) error {
			var kept strings.Builder
			var out io.Writer = s.stdout
			if s.json {
				out = &kept
			}
			text := safetext.Writer(out)
			id, err := s.app.History.Logs(ctx, optional(args), request, text)
			if err := errors.Join(err, text.Close()); err != nil || !s.json {
				return err
			}
			return s.printJSON(struct {
				outcome
				ID   string `json:"id"`
				Logs string `json:"logs"`
			}{outcome: success, ID: id, Logs: kept.String()})
		}),
	}
	command.Flags().BoolVarP(&request.Follow, "follow", "f", false, "keep printing until the run stops")
	command.Flags().BoolVar(&request.Raw, "raw", false, "show each call's prompt and the agent's raw output")
	return command
}
