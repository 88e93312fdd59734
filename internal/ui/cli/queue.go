package cli

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// turnCommand is what a detached process runs.
func (s *session) turnCommand() *cobra.Command {
	return &cobra.Command{
		Use:     runs.TurnCommand + " RUN",
		Short:   "Wait in the queue for a run whose lock is stdin, and work on it",
		Example: "  landrail resume 12 --detach",
		Hidden:  true, Args: cobra.ExactArgs(1),
		RunE: s.action(func(ctx context.Context, args []string) error {
			return s.work(ctx, func(options runs.Options) (*report.Report, error) {
				return s.app.Runs.TakeTurn(ctx, args[0], s.stdin, options)
			})
		}),
	}
}

// keepCommand is what the process that holds the waiting runs does.
func (s *session) keepCommand() *cobra.Command {
	return &cobra.Command{
		Use:     runs.KeepCommand + " SOCKET",
		Short:   "Hold the queued runs that arrive on the socket that is stdin, and start each in its turn",
		Example: "  landrail resume 12 --detach",
		Hidden:  true, Args: cobra.ExactArgs(1),
		RunE: s.action(func(ctx context.Context, args []string) error {
			return s.app.Runs.KeepQueue(ctx, s.stdin, args[0])
		}),
	}
}

// detachFlag adds --detach to a command that continues a run.
func (s *session) detachFlag(flags *pflag.FlagSet) {
	flags.BoolVar(&s.detach, "detach", false, "join the queue, and continue in the background")
}

// printDetached prints where a request has left a run that continues in the background.
func (s *session) printDetached(report *report.Report, err error) error {
	if err != nil {
		return err
	}
	outcome := "is " + string(report.State)
	switch {
	case report.Waits != nil:
		outcome += ", and waits " + report.Waits.Message
	case report.State == run.StatusFailed:
		return s.printReport(report)
	}
	return s.printBrief(report, outcome)
}
