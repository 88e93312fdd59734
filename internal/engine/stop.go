package engine

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/suspended"
)

const (
	stopPoll = 100 * time.Millisecond
	// stopTimeout covers the end of the children and the saving of a large tree.
	stopTimeout = time.Minute
)

// A stop is asked for by a file and not by a signal, since one process may hold many runs.
func (e *Engine) stopPath(id string) string { return filepath.Join(e.Dir(id), "stop") }

// Stop asks whichever process works on a run to let it go, and waits until it has.
func (e *Engine) Stop(ctx context.Context, id string) error {
	defer suspended.RelieveToEnd(e.lockPath(id))()
	for start := time.Now(); e.Held(id); {
		if awake.Since(start) > stopTimeout {
			return fault.New(fault.RunBusy, "run %s has not stopped; an editor may have it open", id).
				ThenDo(fault.VerbStatus.On(id))
		}
		if err := privatefs.WriteFile(e.stopPath(id), nil); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(stopPoll):
		}
	}
	return nil
}

// stoppable returns a context that also ends once someone asks the run to stop.
func (e *Engine) stoppable(ctx context.Context, id string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	path := e.stopPath(id)
	look := func() {
		if _, err := os.Lstat(path); err == nil {
			cancel()
		}
	}
	look()
	go func() {
		for tick := time.Tick(stopPoll); ctx.Err() == nil; look() {
			<-tick
		}
	}()
	return ctx, cancel
}
