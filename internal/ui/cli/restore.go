package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/report"
)

func (s *session) restoreCommand() *cobra.Command {
	var tree string
	var checkout bool
	command := &cobra.Command{
		Use:   "restore RUN",
		Short: "Go back to an earlier version of a change, or undo a rejection",
		Long: `With --tree, an earlier candidate becomes the current one, and the notes that you gave after it are withdrawn.
Work that the implementer left in its stash, on a branch or under an ignore rule is restored in the same way.
landrail report lists the trees. With no flag, restore takes back a rejection.`,
		Example: `  landrail restore 12
  landrail restore 12 --tree 4b825dc642cb
  landrail restore 12 --checkout`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: s.completeRuns,
	}
	flags := command.Flags()
	flags.StringVar(&tree, "tree", "", "the `ID` of the tree to go back to")
	flags.BoolVar(
		&checkout,
		"checkout",
		false,
		"take an --in-place run's edits out of your checkout, and put back what they overwrote",
	)
	command.MarkFlagsMutuallyExclusive("tree", "checkout")
	limits := limitFlags(flags)
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		if checkout {
			report, err := s.app.Runs.RestoreCheckout(ctx, args[0])
			if err != nil {
				return err
			}
			return s.printBrief(report, "is out of your checkout, which has what the run overwrote")
		}
		return s.work(ctx, func(options runs.Options) (*report.Report, error) {
			return s.app.Runs.Restore(ctx, args[0], tree, limits(), options)
		})
	})
	return command
}
