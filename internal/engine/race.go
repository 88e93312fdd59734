package engine

import (
	"context"
	"io"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/run"
)

// StartRace records rivals for one goal, all or none, running or queued, and holds them.
func (e *Engine) StartRace(ctx context.Context, rivals []run.Terms, status run.Status) ([]*Run, error) {
	held, err := runs.startAll(ctx, e, summaryOf(rivals[0], status), len(rivals), func(ids []string, i int) run.Event {
		terms := rivals[i]
		terms.Race = ids
		return run.Started{Run: ids[i], Terms: terms, Queued: status == run.StatusQueued}
	})
	var started []*Run
	for _, h := range held {
		started = append(started, &Run{Held: h})
	}
	return started, err
}

// A RaceMatter is something that only one process at a time may change about a race.
type RaceMatter string

// RaceWinner is held before any rival is claimed, and RaceBudget after, so no two holders wait for each other.
const (
	RaceWinner RaceMatter = "winner"
	RaceBudget RaceMatter = "budget"
)

// HoldRace waits until this process alone has that matter of the race.
func (e *Engine) HoldRace(ctx context.Context, race []string, matter RaceMatter) (io.Closer, error) {
	dir := e.Dir(race[0])
	if err := privatefs.Dir(dir); err != nil { // gc may have taken a rejected rival's
		return nil, err
	}
	return lockFile(ctx, filepath.Join(dir, string(matter)+".lock"))
}
