package history

import (
	"context"
	"time"

	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// Trend gives the outcomes and spend of the last days, in the repository at root, or in all if that is "".
// The outcomes come from the index, and the spend from the runs' tallies.
func (svc *Service) Trend(ctx context.Context, root string, days int) (*stats.Trend, error) {
	engine, err := svc.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := engine.Journal.Runs(ctx, journal.Filter{Root: root})
	if err != nil {
		return nil, err
	}
	trend := stats.NewTrend(time.Now(), days)
	cache := tallyCache.open(ctx, svc, len(runs))
	defer cache.save()
	for _, summary := range runs {
		if !trend.Count(summary.Updated, run.Status(summary.Status)) {
			continue
		}
		tally, err := svc.tally(ctx, cache, summary.ID)
		if err != nil {
			trend.Unread++
		}
		trend.Spend(tally)
	}
	return trend, ctx.Err()
}

// Repositories lists the paths of the repositories that have had a run.
func (svc *Service) Repositories(ctx context.Context) ([]string, error) {
	engine, err := svc.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	return engine.Journal.Roots(ctx)
}
