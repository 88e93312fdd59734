package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/landing"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/report"
)

func (s *session) pullCommand() *cobra.Command {
	var offer landing.Offer
	var consent landing.Consent
	command := &cobra.Command{
		Use:   "pr [RUN]",
		Short: "Accept a change, commit it on a new branch, push it and open a pull request",
		Long:  "If a step fails, run the same command again. It takes only the steps that are left.",
		Example: `  landrail pr 12
  landrail pr 12 --draft --branch fix-retry`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: s.completeRuns,
		RunE: s.action(func(ctx context.Context, args []string) (err error) {
			if offer.Run, err = s.app.History.NamedRun(ctx, optional(args), history.VerbLand, false); err != nil {
				return err
			}
			consent.Interactive = s.interactive()
			consent.Notify = func(notice string) { s.promptScreen().line("%s", notice) }
			return s.requestPull(ctx, offer, consent)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&offer.Tree, "tree", "",
		"the `ID` of the tree that you looked at; needed if the run has had more than one")
	flags.StringVar(
		&consent.Branch,
		"branch",
		"",
		"commit on the branch `NAME`, and not on one named after the subject",
	)
	addPullFlags(command, &consent.PullOptions)
	return command
}

func addPullFlags(command *cobra.Command, options *landing.PullOptions) {
	command.Flags().BoolVar(&options.Draft, "draft", false, "open the pull request as a draft")
	command.Flags().BoolVar(&options.WithUnpushed, "with-unpushed", false,
		"let your earlier commits that the remote lacks go along on the new branch")
}

func (s *session) requestPull(ctx context.Context, offer landing.Offer, consent landing.Consent) error {
	return s.printLanding(s.watched(func(options runs.Options) (*report.Report, error) {
		return s.app.Landing.AcceptAndRequest(ctx, offer, consent, options.Progress)
	}))
}
