package history

import (
	"context"
	"time"

	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// trendReplays bounds the runs that Trend reads in full, so that it stays quick however many there are.
const trendReplays = 600

// Trend gives the outcomes and spend of the last days, in the repository at root, or in all if that is "".
// The outcomes come from the index, and the spend from the events of the newest runs.
func (svc *Service) Trend(ctx context.Context, root string, days int) (*stats.Trend, error) {
	engine, err := svc.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := engine.Journal.Runs(ctx, journal.Filter{Root: root})
	if err != nil {
		return nil, err
	}
	trend, replays := stats.NewTrend(time.Now(), days), 0
	for _, summary := range runs {
		if !trend.Count(summary.Updated, run.Status(summary.Status)) {
			continue
		}
		if replays++; replays > trendReplays || engine.Replay(ctx, summary.ID, trend.Visit) != nil {
			trend.Unread++
		}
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
