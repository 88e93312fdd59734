package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

func (s *session) allowCommand() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use:   "allow [RUN]",
		Short: "Give the checks what a run found that they need, and continue",
		Long: `When a check fails before any change, landrail finds out whether it needs something that the sandbox withholds.
Your answer is remembered for the repository until those files change, or until landrail trust --withdraw.
To go on without, use landrail decide RUN deny.`,
		Example: `  landrail allow 12
  landrail allow 12 --yes`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: s.completeRuns,
		RunE: s.action(func(ctx context.Context, args []string) error {
			id, err := s.app.History.NamedRun(ctx, optional(args), history.VerbAllow, true)
			if err != nil {
				return err
			}
			return s.allow(ctx, id, yes)
		}),
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "allow it without asking")
	s.detachFlag(command.Flags())
	return command
}

func (s *session) allow(ctx context.Context, id string, yes bool) error {
	waiting, err := s.app.History.Status(ctx, id)
	switch {
	case err != nil:
		return err
	case len(waiting.Needs) == 0:
		return fault.New(fault.WrongState, "run %s is %s, and asks you to allow nothing", waiting.ID, waiting.State).
			ThenDo(fault.VerbStatus.On(waiting.ID))
	case yes:
		return s.decideItem(ctx, waiting.ID, inbox.Decision{Choice: run.Allow}, "")
	case s.interactive():
		return s.choose(ctx, waiting)
	}
	waiting.Next = fault.VerbAllow.On(waiting.ID, "--yes").String()
	return s.printReport(waiting)
}
