// Package engine drives runs and workflows. It asks a decider, package run
// or package task, what comes next, has it performed, and writes both to the
// journal. One process at a time holds a run; any process may read it.
package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/suspended"
	"github.com/landrail/landrail/internal/store/journal"
)

// An Engine keeps the runs of one state folder.
type Engine struct {
	Journal *journal.Journal
	dir     string
}

// Open opens the state folder, creating it if need be.
func Open(ctx context.Context, stateDir string) (*Engine, error) {
	j, err := journal.Open(ctx, stateDir)
	if err != nil {
		return nil, err
	}
	return &Engine{Journal: j, dir: filepath.Join(stateDir, "runs")}, nil
}

// Close releases the journal.
func (e *Engine) Close() error { return e.Journal.Close() }

// Dir is the folder of a run's logs.
func (e *Engine) Dir(id string) string { return filepath.Join(e.dir, id) }

// Held reports whether a process is working on the run.
func (e *Engine) Held(id string) bool {
	lock := flock.New(e.lockPath(id))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func (e *Engine) hold(ctx context.Context, id string) (*fileLock, error) {
	if err := privatefs.Dir(e.dir); err != nil {
		return nil, err
	}
	// A reader holds the lock for an instant, and so does a run that is just ending.
	limited, cancel := awake.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	lock, err := pollLock(limited, e.lockPath(id))
	if errors.Is(err, context.DeadlineExceeded) {
		if pid := suspended.Holder(e.lockPath(id)); pid != 0 {
			return nil, suspended.Refusal(pid, "run "+id)
		}
		return nil, fault.New(fault.RunBusy, "another landrail is working on run %s", id).
			ThenDo(fault.VerbStatus.On(id))
	}
	if err != nil {
		return nil, err
	}
	_ = os.Remove(e.stopPath(id)) // usually absent; one that is left was meant for an earlier holder
	return lock, nil
}

func (e *Engine) lockPath(id string) string { return filepath.Join(e.Dir(id), "lock") }
