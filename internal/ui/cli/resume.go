package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

func (s *session) resumeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "resume [RUN]",
		Short: "Continue a run that stopped or failed",
		Example: `  landrail resume 12
  landrail resume 12 --max-calls 12`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: s.completeRuns,
	}
	limits := limitFlags(command.Flags())
	s.detachFlag(command.Flags())
	race := command.Flags().Bool("race", false, "resume every stopped run of its race")
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		id, err := s.app.History.NamedRun(ctx, optional(args), history.VerbResume, *race)
		if err != nil {
			return err
		}
		if *race {
			return s.resumeRace(ctx, id, limits())
		}
		if tasks.IsWorkflow(id) && s.detach {
			return fault.New(fault.Usage, "a workflow cannot be detached").ThenDo(fault.VerbResume.On(args[0]))
		}
		if tasks.IsWorkflow(id) && limits() == (runs.Limits{}) {
			return s.resumeTasks(ctx, tasks.ResumeRequest{ID: args[0]})
		}
		return s.work(ctx, func(options runs.Options) (*report.Report, error) {
			return s.app.Runs.Resume(ctx, id, limits(), options)
		})
	})
	return command
}

func (s *session) stopCommand() *cobra.Command {
	var race bool
	command := &cobra.Command{
		Use:     "stop [RUN]",
		Short:   "Stop a run, wherever it was started, and keep its edits",
		Example: "  landrail stop 12",
		Args:    cobra.MaximumNArgs(1), ValidArgsFunction: s.completeRuns,
		RunE: s.action(func(ctx context.Context, args []string) error {
			if tasks.IsWorkflow(optional(args)) {
				return s.showTasks(s.app.Tasks.StopTasks(ctx, args[0]))
			}
			id, err := s.app.History.NamedRun(ctx, optional(args), history.VerbStop, true)
			if err != nil {
				return err
			}
			if race || len(args) == 0 && s.latestIsRace(ctx) {
				return s.printRivals(s.app.Runs.StopRace(ctx, id))
			}
			report, err := s.app.Runs.Stop(ctx, id)
			if err != nil {
				return err
			}
			return s.printBrief(report, "is "+string(report.State))
		}),
	}
	command.Flags().BoolVar(&race, "race", false, "stop every run of its race")
	return command
}

func (s *session) reviseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "revise RUN NOTE",
		Short: "Send a change back to the agent with your feedback",
		Example: `  landrail revise 12 "keep the old flag as an alias"
  landrail revise 12 --tests`,
		ValidArgsFunction: s.completeRuns,
	}
	tests := command.Flags().
		Bool("tests", false, "ask for tests that catch the surviving mutants; NOTE is then optional")
	command.Args = func(command *cobra.Command, args []string) error {
		if *tests {
			return cobra.MinimumNArgs(1)(command, args)
		}
		return cobra.MinimumNArgs(2)(command, args)
	}
	limits := limitFlags(command.Flags())
	s.detachFlag(command.Flags())
	attachments := s.attachFlag(command.Flags())
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		paths, err := attachments()
		if err != nil {
			return err
		}
		revision := runs.Revision{Note: strings.Join(args[1:], " "), Attach: paths, Limits: limits(), Tests: *tests}
		return s.work(ctx, func(options runs.Options) (*report.Report, error) {
			return s.app.Runs.ReviseWith(ctx, args[0], revision, options)
		})
	})
	return command
}

func (s *session) openCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "open RUN [-- COMMAND...]",
		Short: "Edit a run's change yourself",
		Long: `Open a private copy of the candidate in $VISUAL or $EDITOR, or else in your shell, or run COMMAND in it.
That program runs outside the sandbox. When it exits, what you changed is checked and reviewed.
The copy belongs to this run and stays where it is. If your editor returns at once, go on editing, and then
run landrail resume.`,
		Example: `  landrail open 12
  landrail open 12 -- code --wait .`,
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: s.completeRuns,
		RunE: s.action(func(ctx context.Context, args []string) error {
			editor, err := s.app.Runs.Editor(args[1:], s.streams())
			if err != nil {
				return err
			}
			return s.work(ctx, func(options runs.Options) (*report.Report, error) {
				return s.app.Runs.Open(ctx, args[0], editor, options)
			})
		}),
	}
}

// work shows an operation's progress, and then presents its result.
func (s *session) work(ctx context.Context, operation func(runs.Options) (*report.Report, error)) error {
	if s.detach {
		return s.printDetached(operation(runs.Options{Detach: true}))
	}
	report, err := s.watched(operation)
	if err != nil {
		return err
	}
	return s.present(ctx, report)
}

// present prints a result, and on a terminal asks for any decision that it needs.
func (s *session) present(ctx context.Context, report *report.Report) error {
	switch {
	case !s.interactive() || report.Refused || ctx.Err() != nil:
	case decidable(report):
		return s.decide(ctx, report)
	case report.State == run.StatusWaiting && len(report.Choices) > 0:
		return s.choose(ctx, report)
	case report.Code == fault.AnswerNeeded:
		return s.answerAgent(ctx, report)
	}
	return s.printReport(report)
}

func (s *session) watched(operation func(runs.Options) (*report.Report, error)) (*report.Report, error) {
	progress := s.watch()
	defer progress.stop()
	return operation(runs.Options{Progress: progress})
}

// limitFlags declares the budget's flags, and returns what reads those that were given.
func limitFlags(flags *pflag.FlagSet) func() runs.Limits {
	calls := flags.Int("max-calls", 0, "at most `N` agent calls in the whole run")
	fixes := flags.Int("max-fixes", 0, "at most `N` fixes after a failed check or a blocker")
	cost := flags.Float64("max-cost-usd", 0, "stop once the known cost reaches `DOLLARS`")
	total := flags.Duration("max-time", 0, "stop after working for `DURATION`, such as 90m")
	call := flags.Duration("call-timeout", 0, "end an agent call after `DURATION`")
	return func() runs.Limits {
		return runs.Limits{
			MaxCalls: given(flags, "max-calls", calls), MaxFixes: given(flags, "max-fixes", fixes),
			MaxCostUSD: given(flags, "max-cost-usd", cost),
			MaxTime:    given(flags, "max-time", total), CallTimeout: given(flags, "call-timeout", call),
		}
	}
}

func given[T any](flags *pflag.FlagSet, name string, value *T) *T {
	if flags.Changed(name) {
		return value
	}
	return nil
}
