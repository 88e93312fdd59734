package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/following"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
)

func (s *session) followCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "follow RUN",
		Short: "Answer a pull request's comments, failed CI and conflicts with a new run",
		Long: `Read the pull request that RUN opened, and start a run on its branch for whatever is new there.
Only comments by people with write access are acted on. The new run is checked and reviewed like any other.
Once you have accepted it and pushed it with land --commit --push, each of its comments gets a reply.`,
		Example: `  landrail follow 12
  landrail follow 12 --watch`,
		Args: cobra.ExactArgs(1), ValidArgsFunction: s.completeRuns,
	}
	flags := command.Flags()
	watch := flags.Bool("watch", false, "go on until the request is merged or closed, within the budget of RUN")
	interval := flags.Duration("interval", time.Minute, "with --watch, wait `DURATION` between two looks")
	limits := limitFlags(flags)
	command.RunE = s.action(func(ctx context.Context, args []string) error {
		request := following.Request{Run: args[0], Limits: limits()}
		switch {
		case *watch:
			return s.watchRequest(ctx, following.WatchRequest{Request: request, Interval: *interval})
		case flags.Changed("interval"):
			return fault.New(fault.Usage, "--interval goes with --watch").
				ThenDo(fault.VerbFollow.On(args[0], "--watch"))
		}
		return s.work(ctx, func(options runs.Options) (*report.Report, error) {
			return s.app.Following.Follow(ctx, request, options)
		})
	})
	return command
}

// watchRequest tells of each follow-up on stderr, so that stdout holds only the result. It asks nothing.
func (s *session) watchRequest(ctx context.Context, request following.WatchRequest) error {
	request.Note = func(line string) { s.stderr.line("%s", line) }
	request.Finished = func(r *report.Report) {
		printSummary(s.stderr, r)
		s.stderr.line("next: %s", r.Next)
	}
	result, err := s.watched(func(options runs.Options) (*report.Report, error) {
		return s.app.Following.Watch(ctx, request, options)
	})
	if err != nil {
		return err
	}
	return s.printBrief(result, "is no longer watched")
}
