package runs

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

const (
	// maxPerCaller is how many runs one caller may have queued, running or waiting.
	maxPerCaller  = 25
	quotaLock     = "callers.lock"
	quotaRetry    = 20 * time.Millisecond
	quotaPatience = 10 * time.Second
)

// turn is held while this process counts a caller's runs and adds one.
var turn sync.Mutex

// ErrCallerFull is the cause of the fault that refuses a run beyond maxPerCaller.
var ErrCallerFull = errors.New("wait for one to end, or stop one")

// StartForCaller starts another program's run in the background, unless that program already has too many.
func (svc *Service) StartForCaller(ctx context.Context, draft Draft) (*report.Report, error) {
	if _, err := svc.OpenEngine(ctx); err != nil { // which makes the state folder
		return nil, err
	}
	defer takeTurn(ctx, filepath.Join(svc.Paths().State, quotaLock))()
	full, err := svc.isFull(ctx, draft.Terms.Caller)
	if err != nil {
		return nil, err
	}
	if full {
		return nil, fault.New(fault.NotPermitted,
			"one caller may have %d runs queued, running or waiting; %w", maxPerCaller, ErrCallerFull).
			Then("landrail list --all")
	}
	return svc.Start(ctx, draft, Options{Detach: true})
}

// takeTurn makes requests that arrive side by side count the ones before them. It gives up on another
// process after a while, since one that is suspended must block no other.
func takeTurn(ctx context.Context, path string) (done func()) {
	turn.Lock()
	ctx, cancel := context.WithTimeout(ctx, quotaPatience)
	defer cancel()
	lock := flock.New(path)
	_, _ = lock.TryLockContext(ctx, quotaRetry) // without it, the count may miss a run that is just starting
	return func() {
		_ = lock.Close() // the lock ends with the process at the latest
		turn.Unlock()
	}
}

func (svc *Service) isFull(ctx context.Context, caller string) (bool, error) {
	underWay := []string{string(run.StatusQueued), string(run.StatusRunning), string(run.StatusWaiting)}
	recorded, err := svc.Engine().List(ctx, journal.Filter{Statuses: underWay})
	if err != nil || len(recorded) < maxPerCaller {
		return false, err
	}
	count := 0
	for _, summary := range recorded {
		state, err := svc.Engine().Load(ctx, summary.ID)
		if err != nil {
			return false, err
		}
		if state.Terms.Caller == caller && slices.Contains(underWay, string(state.Status)) {
			count++
		}
	}
	return count >= maxPerCaller, nil
}
