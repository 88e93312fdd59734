package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/landing"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/report"
)

// typedPaths are paths that were typed in the working folder.
func typedPaths(names []string) history.Paths {
	dir, _ := os.Getwd() // with none, they are read from the repository's root
	return history.Paths{Names: names, Dir: dir}
}

func (s *session) dropCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "drop RUN PATH...",
		Short: "Take files or folders out of a change",
		Long: "Each path goes back to what the run started from, and the rest is checked and reviewed again.\n" +
			"landrail restore --tree brings the earlier candidate back.",
		Example:           "  landrail drop 12 notes.txt scratch/",
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: s.completeRuns,
	}
	limits := limitFlags(command.Flags())
	s.detachFlag(command.Flags())
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		return s.work(ctx, func(options runs.Options) (*report.Report, error) {
			return s.app.Runs.Drop(ctx, args[0], runs.Drop{Paths: typedPaths(args[1:]), Limits: limits()}, options)
		})
	})
	return command
}

func (s *session) resolveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "resolve RUN",
		Short: "Have the agent resolve a change's conflicts with its branch",
		Long: "The change is merged onto the branch's tip, resolved, and checked and reviewed again.\n" +
			"It then needs your acceptance, even if you had accepted it before.",
		Example:           "  landrail resolve 12",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: s.completeRuns,
	}
	limits := limitFlags(command.Flags())
	s.detachFlag(command.Flags())
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		return s.work(ctx, func(options runs.Options) (*report.Report, error) {
			return s.app.Runs.Resolve(ctx, args[0], limits(), options)
		})
	})
	return command
}

func (s *session) undoCommand() *cobra.Command {
	var request landing.UndoRequest
	command := &cobra.Command{
		Use:               "undo RUN",
		Short:             "Take back a change that has landed",
		Long:              "With no flag, undo only says what it would do. It never rewrites history or pushes.",
		Example:           "  landrail undo 12\n  landrail undo 12 --commit",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: s.completeRuns,
		RunE: s.action(func(ctx context.Context, args []string) error {
			request.Interactive = s.streams().Terminal && !s.json
			result, err := s.app.Landing.Undo(ctx, args[0], request)
			switch {
			case err != nil:
				return err
			case result.Undone == nil:
				return s.printBrief(result, "is still landed")
			}
			return s.printBrief(result, "is undone")
		}),
	}
	command.Flags().BoolVar(&request.Commit, "commit", false, "add a commit that reverts the landed one")
	command.Flags().BoolVar(&request.Apply, "apply", false, "take an applied change out of the working files")
	command.MarkFlagsMutuallyExclusive("commit", "apply")
	return command
}
