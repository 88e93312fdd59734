package cli

import (
	"context"
	"sync"
	"time"

	"github.com/spf13/cobra"
)

func (s *session) workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "worker",
		Short: "Run the installed schedules and do your team's work, until interrupted",
		Long:  "It logs to stderr. A second worker on this machine stands by until the first ends.",
		Example: `  landrail task apply tasks.yaml
  landrail worker`,
		Args: cobra.NoArgs,
		RunE: s.action(func(ctx context.Context, _ []string) error {
			var writing sync.Mutex
			err := s.app.Work(ctx, func(line string) {
				writing.Lock()
				defer writing.Unlock()
				s.stderr.line("%s %s", time.Now().Format(time.DateTime), oneLine(line))
			})
			if err != nil || !s.json {
				return err
			}
			return s.printJSON(success)
		}),
	}
}
