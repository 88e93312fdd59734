package app

import (
	"context"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// Stats counts the runs that have changed since a time, which may be zero, in
// this repository or in all. It reads the journal's events, so archived runs count.
func (a *App) Stats(ctx context.Context, all bool, since time.Time) (*stats.Report, error) {
	engine, err := a.state(ctx)
	if err != nil {
		return nil, err
	}
	var root string
	if !all {
		if root, err = a.projectRoot(ctx); err != nil {
			return nil, err
		}
	}
	runs, err := engine.Journal.Runs(ctx, journal.Filter{Root: root})
	if err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(run journal.Summary) bool { return run.Updated.Before(since) })
	ledger := stats.Ledger{}
	for _, run := range runs {
		if err := a.enter(ctx, ledger, run.ID); err != nil {
			return nil, err
		}
	}
	return ledger.Report(root, len(runs)), nil
}

// RunStats is the agents' records in one run.
func (a *App) RunStats(ctx context.Context, id string) ([]stats.Agent, error) {
	id, err := a.runID(ctx, id)
	if err != nil {
		return nil, err
	}
	ledger := stats.Ledger{}
	err = a.enter(ctx, ledger, id)
	return ledger.Agents(), err
}

func (a *App) enter(ctx context.Context, ledger stats.Ledger, runID string) error {
	return ledger.Enter(
		func(visit func(time.Time, run.Event, run.State)) error { return a.engine.Replay(ctx, runID, visit) },
	)
}
