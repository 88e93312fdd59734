package history

import (
	"context"

	"github.com/landrail/landrail/internal/report"
)

// Examine is Status, and also says if the run's process is suspended. Finding that out reads the table of
// processes, which is too much for the screens that keep asking about many runs.
func (svc *Service) Examine(ctx context.Context, id string) (*report.Report, error) {
	result, err := svc.Status(ctx, id)
	if err == nil && result.Waits == nil && result.State.AtWork() && svc.Engine().AnySuspended(result.ID) {
		result.Waits = &report.Wait{
			For:     report.WaitProcess,
			Message: "for its process, which is suspended; continue it, with fg if you pressed Ctrl-Z, or stop the run",
		}
	}
	return result, err
}
