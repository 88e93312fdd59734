package inbox

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// StoppedRuns lists the runs that someone stopped or whose process died, and that are not archived, with the
// latest to stop first. They are in no inbox, but can be resumed.
func (svc *Service) StoppedRuns(ctx context.Context, limit int) ([]journal.Summary, error) {
	engine, err := svc.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	// The index still has a run whose process died as at work.
	statuses := []string{string(run.StatusStopped), string(run.StatusRunning), string(run.StatusQueued)}
	runs, err := engine.List(ctx, journal.Filter{Statuses: statuses})
	runs = slices.DeleteFunc(runs, func(s journal.Summary) bool {
		return s.Archived || s.Status != string(run.StatusStopped)
	})
	slices.SortStableFunc(runs, func(a, b journal.Summary) int { return b.Updated.Compare(a.Updated) })
	return runs[:min(len(runs), limit)], err
}
