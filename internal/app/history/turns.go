package history

import (
	"context"

	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// Waiting returns the queued runs that have something to wait for, in one pass over the queue. WaitOf says the same
// of one run, and has the last word. Follows may say false only of a run that follows no other.
func (svc *Service) Waiting(
	ctx context.Context,
	limits config.Queue,
	follows func(id string) bool,
) (map[string]bool, error) {
	now, err := svc.line(ctx, limits)
	if err != nil {
		return nil, err
	}
	waiting, free := map[string]bool{}, now.MaxRunning-now.running
	for _, id := range now.queued {
		if now.suspended[id] || free <= 0 && !follows(id) {
			waiting[id] = true
			continue
		}
		s, err := svc.Engine().Load(ctx, id)
		if err != nil {
			continue // its errors are for its own process
		}
		switch wait, err := svc.heldBack(ctx, s, now); {
		case err != nil: // likewise
		case wait != nil || free <= 0:
			waiting[id] = true
		default:
			free--
		}
	}
	return waiting, nil
}

// NeedHolders returns the runs that the journal has as queued or running, although their processes may have died.
func (svc *Service) NeedHolders(ctx context.Context) (ids []string, err error) {
	statuses := []string{string(run.StatusQueued), string(run.StatusRunning)}
	runs, err := svc.Engine().Journal.Runs(ctx, journal.Filter{Statuses: statuses})
	for _, summary := range runs {
		ids = append(ids, summary.ID)
	}
	return ids, err
}
