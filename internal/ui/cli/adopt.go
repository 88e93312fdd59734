package cli

import (
	"context"

	"github.com/spf13/cobra"
)

// adopted is the result of landrail adopt.
type adopted struct {
	outcome
	// Repository is the checkout that has the runs now.
	Repository string `json:"repository"`
}

func (s *session) adoptCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "adopt RUN",
		Short: "Give this copy the runs of a repository that is gone",
		Long: `Give this checkout RUN and the other runs of the same repository, with your trust in it.

A repository that was renamed keeps its runs by itself. Use this after you have moved one to
another disk, restored it from a backup or cloned it again.`,
		Example: "  landrail adopt 12",
		Args:    cobra.ExactArgs(1),
		RunE: s.action(func(ctx context.Context, args []string) error {
			state, err := s.app.History.Load(ctx, args[0])
			if err != nil {
				return err
			}
			root, err := s.app.History.Adopt(ctx, state.Terms)
			if err != nil {
				return err
			}
			if s.json {
				return s.printJSON(adopted{outcome: success, Repository: root})
			}
			s.stdout.line("Run %s and the other runs of its repository now belong to %s.", state.Run, root)
			return nil
		}),
	}
}
