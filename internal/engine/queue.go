package engine

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/fault"
)

// HandOver gives the run to the process that start makes, which must inherit
// the file and pass it to Adopt. The run is held throughout, so that a queued
// run which no one holds is known to be dead.
func (r *Run) HandOver(start func(lock *os.File) error) error {
	if err := start(r.lock.file); err != nil {
		return err
	}
	return r.lock.leave()
}

// Adopt holds a run that was handed over.
func (e *Engine) Adopt(ctx context.Context, id string, inherited *os.File) (*Run, error) {
	if _, err := runs.fold(ctx, e, id); err != nil { // before id names a folder
		return nil, err
	}
	held := runs.inJournal(e, inheritLock(inherited, e.lockPath(id)))
	if held.lock == nil {
		return nil, fault.New(fault.Usage, "run %s was not handed to this process", id).
			ThenDo(fault.VerbResume.On(id, "--detach"))
	}
	var err error
	held.state, err = runs.fold(ctx, e, id)
	if err != nil {
		return nil, errors.Join(err, held.Release())
	}
	return &Run{Held: held}, nil
}

// LockQueue lets one process at a time count the runs at work and join them.
func (e *Engine) LockQueue(ctx context.Context) (io.Closer, error) {
	return lockFile(ctx, filepath.Join(e.dir, "queue.lock"))
}
