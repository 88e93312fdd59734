package history

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// resting are the statuses in which only a new entry changes a run. A run also reads as
// stopped once its process has died, which records nothing.
var resting = []run.Status{run.StatusWaiting, run.StatusReady, run.StatusAccepted, run.StatusFailed}

// Briefs returns the brief of each of the runs, by id. Of a long list it replays only those that have
// changed since they were last asked for. A run that cannot be read is left out, and the first such
// error comes with the rest. The engine must be open.
func (svc *Service) Briefs(ctx context.Context, runs []journal.Summary) (briefs map[string]run.Brief, failure error) {
	cache := briefCache.open(ctx, svc, len(runs))
	defer cache.save()
	briefs = make(map[string]run.Brief, len(runs))
	for _, summary := range runs {
		if brief, known := cache.get(summary.ID); known {
			briefs[summary.ID] = brief
			continue
		}
		state, err := svc.Engine().Load(ctx, summary.ID)
		if err != nil {
			if failure == nil {
				failure = err
			}
			continue
		}
		brief := state.Brief()
		briefs[summary.ID] = brief
		if slices.Contains(resting, brief.Status) {
			cache.put(summary.ID, brief)
		}
	}
	return briefs, failure
}
