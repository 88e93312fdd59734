package cli

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/landrail/landrail/internal/app/gc"
	"github.com/landrail/landrail/internal/base/fault"
)

func (s *session) gcCommand() *cobra.Command {
	const logsFlag = "logs-older-than"
	var request gc.Request
	var age time.Duration
	command := &cobra.Command{
		Use:   "gc",
		Short: "Free disk space, keeping all work that has not landed or been rejected",
		Long: "It covers every repository but those in use, and never changes the journal.\n" +
			"The next run rebuilds its caches, and landed or rejected runs lose their diffs.",
		Example: `  landrail gc --dry-run
  landrail gc --logs-older-than 720h`,
		Args: cobra.NoArgs,
	}
	command.RunE = s.action(func(ctx context.Context, _ []string) error {
		if age < 0 {
			return fault.New(fault.Usage, "--%s must be 0 or more, such as 720h", logsFlag).Then("landrail gc --help")
		}
		if command.Flags().Changed(logsFlag) {
			request.LogsBefore = time.Now().Add(-age)
		}
		freed, err := s.app.Setup.Collect(ctx, request)
		if err != nil {
			return err
		}
		return s.printCollected(freed)
	})
	command.Flags().BoolVar(&request.DryRun, "dry-run", false, "say what would be freed, and remove nothing")
	command.Flags().DurationVar(&age, logsFlag, 0,
		"also remove the logs of runs that landed or were rejected more than `TIME` ago")
	return command
}

func (s *session) printCollected(freed *gc.Collected) error {
	if s.json {
		return s.printJSON(struct {
			outcome
			*gc.Collected
		}{outcome: success, Collected: freed})
	}
	size := func(bytes int64) string { return humanize.IBytes(uint64(max(0, bytes))) }
	s.stdout.field("copies", "%s", size(freed.Copies))
	s.stdout.field("objects", "%s", size(freed.Objects))
	s.stdout.field("caches", "%s", size(freed.Caches))
	s.stdout.field("scratch", "%s", size(freed.Scratch))
	s.stdout.field("logs", "%s", size(freed.Logs))
	for _, kept := range freed.Kept {
		s.stdout.field("kept", "%s", kept)
	}
	if freed.DryRun {
		s.stdout.line("dry run: would free about %s", size(freed.Total))
	} else {
		s.stdout.line("freed %s", size(freed.Total))
	}
	return nil
}
