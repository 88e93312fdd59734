package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/landing"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

func (s *session) acceptCommand() *cobra.Command {
	var tree, waiver string
	var remember, thenLand bool
	command := &cobra.Command{
		Use:   "accept [RUN...]",
		Short: "Accept the change that a run has made, exactly as it is now",
		Example: `  landrail accept 12
  landrail accept 12 --tree 4b825dc642cb --waive "that test needs a GPU"
  landrail accept 12 13 14 --land`,
		Args: cobra.ArbitraryArgs, ValidArgsFunction: s.completeRuns,
		RunE: s.action(func(ctx context.Context, args []string) error {
			if remember && waiver == "" {
				return fault.New(fault.Usage, "--remember needs a reason").
					Then("landrail accept RUN --waive REASON --remember")
			}
			switch {
			case len(args) > 1 && (tree != "" || waiver != ""):
				return fault.New(fault.Usage, "--tree and --waive are about one candidate, so they take one run").
					ThenDo(fault.VerbStatus.On(args[0]))
			case len(args) > 1:
				return s.acceptSeveral(ctx, args, thenLand)
			}
			id, err := s.app.History.NamedRun(ctx, optional(args), history.VerbAccept, false)
			if err != nil {
				return err
			}
			report, err := s.app.Runs.Accept(ctx, id, tree, waiver)
			if err == nil && report.Code == fault.CandidateChanged && tree == "" && s.interactive() {
				report, err = s.acceptLatest(ctx, report, waiver)
			}
			if err != nil {
				return err
			}
			if !report.Refused {
				report.Notices = append(report.Notices, s.unsentWarnings(ctx, report.ID)...)
			}
			if remember && !report.Refused {
				notice, err := s.app.Runs.RememberWaiver(ctx, report.ID)
				if err != nil {
					return err
				}
				report.Notices = append(report.Notices, notice)
			}
			if thenLand && !report.Refused {
				return s.landAccepted(ctx, report)
			}
			return s.printAccepted(report)
		}),
	}
	command.Flags().StringVar(&tree, "tree", "",
		"the `ID` of the tree that you looked at; needed if the run has had more than one")
	command.Flags().StringVar(&waiver, "waive", "",
		"accept for this `REASON` despite blockers, or checks that already failed before the change")
	command.Flags().BoolVar(&thenLand, "land", false, "then land, as with land --commit --rebase")
	command.Flags().BoolVar(&remember, "remember", false,
		"with --waive, also waive the tests that already failed for later runs in this repository")
	return command
}

// acceptSeveral accepts runs, and lands them in a queue if thenLand is set.
func (s *session) acceptSeveral(ctx context.Context, ids []string, thenLand bool) error {
	if !thenLand {
		result, err := s.app.Landing.AcceptMany(ctx, ids)
		return s.printQueue(s.mentionUnsent(ctx, result), err)
	}
	return s.attendQueue(func(options landing.QueueOptions) (*landing.QueueReport, error) {
		result, err := s.app.Landing.LandMany(ctx, landing.QueueRequest{Runs: ids, Accept: true, QueueOptions: options})
		return s.mentionUnsent(ctx, result), err
	})
}

// acceptLatest shows the latest of a run's candidates and asks. A no leaves the refusal standing.
func (s *session) acceptLatest(ctx context.Context, refusal *report.Report, waiver string) (*report.Report, error) {
	latest, err := s.app.History.Status(ctx, refusal.ID)
	if err != nil || !decidable(latest) {
		return refusal, err
	}
	printSummary(s.promptScreen(), latest)
	if yes, err := s.confirm(ctx, "This run has had more than one candidate. Accept this one?"); !yes {
		return refusal, err
	}
	shown := runs.Shown{Tree: latest.Candidate.Tree, Message: latest.Candidate.Message}
	return s.app.Runs.AcceptShown(ctx, latest.ID, shown, waiver)
}

func (s *session) printAccepted(report *report.Report) error {
	if report.Refused {
		return s.printReport(report)
	}
	return s.printBrief(report, "accepted: tree "+run.Short(report.Accepted.Tree))
}

func (s *session) rejectCommand() *cobra.Command {
	var note string
	command := &cobra.Command{
		Use:     "reject [RUN]",
		Short:   "End a run without landing it",
		Example: `  landrail reject 12 --note "wrong approach"`,
		Args:    cobra.MaximumNArgs(1), ValidArgsFunction: s.completeRuns,
		RunE: s.action(func(ctx context.Context, args []string) error {
			id, err := s.app.History.NamedRun(ctx, optional(args), history.VerbReject, false)
			if err != nil {
				return err
			}
			return s.reject(ctx, id, note)
		}),
	}
	command.Flags().StringVar(&note, "note", "", "`TEXT` to keep with the decision")
	return command
}

func (s *session) reject(ctx context.Context, id, note string) error {
	report, err := s.app.Runs.Reject(ctx, id, note)
	if err != nil {
		return err
	}
	if report.Candidate == nil {
		return s.printBrief(report, "rejected")
	}
	diff, restore := fault.VerbDiff.On(report.ID).String(), fault.VerbRestore.On(report.ID).String()
	return s.printBrief(report, "rejected; `"+diff+"` still shows the change, and `"+restore+"` brings it back")
}

func (s *session) landCommand() *cobra.Command {
	var request landing.Request
	var queue queueFlags
	command := &cobra.Command{
		Use:   "land [RUN...]",
		Short: "Bring an accepted change into your repository",
		Long:  "Each action needs its own flag. With none, land says what it would do.",
		Example: `  landrail land 12 --commit
  landrail land 12 --commit --rebase
  landrail land 12 13 14 --commit --rebase
  landrail land 12 --commit --branch fix-retry --push --pull-request`,
		Args: cobra.ArbitraryArgs, ValidArgsFunction: s.completeRuns,
		RunE: s.action(func(ctx context.Context, args []string) error {
			if len(args) > 1 || queue != (queueFlags{}) {
				return s.landMany(ctx, args, queue, request)
			}
			id, err := s.app.History.NamedRun(ctx, optional(args), history.VerbLand, false)
			if err != nil {
				return err
			}
			return s.land(ctx, id, request)
		}),
	}
	flags := command.Flags()
	queue.declare(flags)
	flags.BoolVar(&request.Commit, "commit", false, "commit the accepted tree on the run's branch")
	flags.StringVar(&request.Branch, "branch", "", "commit on the branch `NAME`, creating it if needed")
	flags.BoolVar(&request.Rebase, "rebase", false, "if the branch has moved, merge onto it and run the checks again")
	flags.StringVarP(&request.Message, "message", "m", "", "the commit's message, as `TEXT`, in place of the goal")
	flags.BoolVar(&request.Apply, "apply", false, "change the working files only, with no commit")
	flags.BoolVar(&request.Push, "push", false, "push the commit")
	flags.BoolVar(&request.PullRequest, "pull-request", false, "open a pull request for the pushed commit")
	addPullFlags(command, &request.PullOptions)
	return command
}

func (s *session) land(ctx context.Context, id string, request landing.Request) error {
	request.Interactive = s.interactive()
	return s.printLanding(s.watched(func(options runs.Options) (*report.Report, error) {
		return s.app.Landing.Land(ctx, id, request, options.Progress)
	}))
}

func (s *session) printLanding(result *report.Report, err error) error {
	if err != nil {
		return err
	}
	if result.Landed == nil {
		return s.printBrief(result, "is accepted")
	}
	outcome := "landed " + report.LandedLine(result.Landed)
	if result.Refused && !s.json { // a later action failed
		s.stdout.line("#%s %s", result.ID, outcome)
	}
	return s.printBrief(result, outcome)
}
