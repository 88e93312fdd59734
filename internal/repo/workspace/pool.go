package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/suspended"
	"github.com/landrail/landrail/internal/repo"
)

const (
	lockRetry = 20 * time.Millisecond
	// exitTimeout is how long a process that is exiting may still hold the lock of a run's slot.
	exitTimeout = 2 * time.Second
)

// Acquire locks a slot for run: the one that it last worked in if that is
// free, else any free one, else a new one. Edits that a dead process left in a
// slot are first saved for their own run, and a slot whose edits cannot be
// saved is passed over.
func (r *Repo) Acquire(ctx context.Context, run string, base repo.Base, view repo.View) (*Slot, error) {
	if err := checkRun(run); err != nil {
		return nil, err
	}
	own := r.slotsOf(run)
	for _, dir := range own {
		if err := r.salvage(ctx, dir, run, exitTimeout); err != nil {
			return nil, err
		}
	}
	for i := 0; ctx.Err() == nil; i++ {
		dir := r.slotDir(i - len(own))
		if i < len(own) {
			dir = own[i]
		}
		slot, err := r.newSlot(ctx, dir, run, base, view)
		if err != nil {
			return nil, err
		}
		if taken, err := slot.take(ctx); err != nil {
			return nil, err
		} else if taken {
			return slot, nil
		}
	}
	return nil, ctx.Err()
}

// take locks the slot if it is free and holds nothing unsaved.
func (s *Slot) take(ctx context.Context) (bool, error) {
	// A record that cannot be read may stand for unsaved edits.
	last, err := loadWorkState(s.work.record())
	if err != nil || last.Unsaved && s.repo.salvage(ctx, s.dir, last.Run, 0) != nil {
		return false, nil
	}
	s.lock, err = lock(ctx, filepath.Join(s.dir, "lock"), 0)
	if s.lock == nil {
		return false, err
	}
	s.state, err = loadWorkState(s.work.record())
	if err != nil || s.state.Unsaved {
		return false, s.Release()
	}
	s.ignores, err = s.repo.userIgnores(ctx)
	if err != nil {
		return false, errors.Join(err, s.Release())
	}
	return true, nil
}

// Rescue returns the edits made since run last called Work, saving them first
// if a killed process or a failed Snapshot left them in a slot. It also returns
// those that Snapshot did save, since its caller may have died before recording
// them. The answer stays the same until the run next calls Work or Rebase. It
// reports false when there were no edits.
func (r *Repo) Rescue(ctx context.Context, run string) (Snapshot, bool, error) {
	if err := checkRun(run); err != nil {
		return Snapshot{}, false, err
	}
	for _, dir := range r.slotsOf(run) {
		if err := r.salvage(ctx, dir, run, exitTimeout); err != nil {
			return Snapshot{}, false, err
		}
	}
	edits, err := loadSnapshot(r.editsFile(run))
	return edits, edits.Tree != "", err
}

// salvage saves the slot's edits if they are run's and unsaved.
func (r *Repo) salvage(ctx context.Context, dir, run string, timeout time.Duration) error {
	record := r.checkout(dir, "work").record()
	if last, err := loadWorkState(record); err != nil || !last.Unsaved || last.Run != run {
		return err
	}
	// Processes that salvage take this lock first, so whoever holds the slot's own lock is a live run.
	turn, err := lock(ctx, filepath.Join(dir, "salvage.lock"), 2*saveTimeout)
	if err != nil {
		return err
	} else if turn == nil {
		return busy(run)
	}
	defer turn.Close()
	held, err := lock(ctx, filepath.Join(dir, "lock"), timeout)
	if err != nil {
		return err
	} else if held != nil {
		defer held.Close()
	}
	last, err := loadWorkState(record)
	if err != nil || !last.Unsaved || last.Run != run {
		return err
	} else if held == nil {
		return busy(run)
	}
	slot, err := r.newSlot(ctx, dir, run, last.Base, last.View)
	if err != nil {
		return err
	}
	slot.lock, slot.state = held, last
	_, err = slot.Snapshot(ctx)
	return err
}

func busy(run string) error {
	return fault.New(fault.RunBusy, "run %s is still at work in its private copy", run).ThenDo(fault.VerbStop.On(run))
}

func (r *Repo) slotDir(n int) string { return filepath.Join(r.dir, "slots", strconv.Itoa(n)) }

// slotsOf lists the slots whose work checkout run was the last to use.
func (r *Repo) slotsOf(run string) []string {
	pool := filepath.Join(r.dir, "slots")
	slots, _ := os.ReadDir(pool) // there may be no pool yet
	var dirs []string
	for _, slot := range slots {
		dir := filepath.Join(pool, slot.Name())
		if last, err := loadWorkState(r.checkout(dir, "work").record()); err == nil && last.Run == run {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// editsFile holds what Rescue returns.
func (r *Repo) editsFile(run string) string { return filepath.Join(r.dir, "edits", run) }

func (r *Repo) forgetEdits(run string) error { return os.RemoveAll(r.editsFile(run)) }

// lock takes an exclusive lock that ends with the process. It returns nil if
// another holds it for longer than timeout.
func lock(ctx context.Context, file string, timeout time.Duration) (*flock.Flock, error) {
	if err := errors.Join(privatefs.Dir(filepath.Dir(file)), privatefs.CheckFile(file)); err != nil {
		return nil, err
	}
	held := flock.New(file)
	locked, err := held.TryLock()
	if err == nil && !locked && timeout > 0 {
		waiting, cancel := awake.WithTimeout(ctx, timeout)
		defer cancel()
		defer suspended.Relieve(file)()
		if locked, err = held.TryLockContext(waiting, lockRetry); waiting.Err() != nil {
			err = ctx.Err()
		}
	}
	if !locked {
		return nil, err
	}
	return held, nil
}
