package history

import (
	"context"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/store/journal"
)

// Stats counts the runs that have changed since a time, which may be zero, in
// this repository or in all. It reads the journal's events, so archived runs count.
func (svc *Service) Stats(ctx context.Context, all bool, since time.Time) (*stats.Report, error) {
	engine, err := svc.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	var root string
	if !all {
		if root, err = svc.projectRoot(ctx); err != nil {
			return nil, err
		}
	}
	runs, err := engine.Journal.Runs(ctx, journal.Filter{Root: root})
	if err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(run journal.Summary) bool { return run.Updated.Before(since) })
	ledger := stats.Ledger{}
	cache := tallyCache.open(ctx, svc, len(runs))
	defer cache.save()
	for _, run := range runs {
		tally, err := svc.tally(ctx, cache, run.ID)
		if err != nil {
			return nil, err
		}
		ledger.Enter(tally)
	}
	return ledger.Report(root, len(runs)), nil
}

// RunStats is the agents' records in one run.
func (svc *Service) RunStats(ctx context.Context, id string) ([]stats.Agent, error) {
	id, err := svc.RunID(ctx, id)
	if err != nil {
		return nil, err
	}
	ledger := stats.Ledger{}
	tally, err := svc.tally(ctx, nil, id)
	ledger.Enter(tally)
	return ledger.Agents(), err
}
