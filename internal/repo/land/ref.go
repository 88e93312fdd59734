package land

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
)

const (
	// refLockWindow is how soon after the journal's note git takes a ref's locks, on a busy machine.
	refLockWindow = 10 * time.Second
	// clockGrain is how far a file's time may lag behind the clock.
	clockGrain = 2 * time.Second
)

// checkTip refuses unless the branch is at from. If from is "", the branch must not exist.
func checkTip(branch, from, tip string) error {
	switch {
	case tip == from:
		return nil
	case from == "":
		return fault.New(fault.BaseMoved, "branch %q already exists", branch).
			ThenDo(fault.VerbLand.On("", "--commit", "--branch").WithInput("<another name>"))
	case tip == "":
		return fault.New(fault.BaseMoved, "branch %q no longer exists", branch).
			ThenDo(fault.VerbLand.On("", "--commit", "--branch").WithInput("<a new name>"))
	}
	return fault.New(fault.BaseMoved, "branch %q has moved from %.7s to %.7s", branch, from, tip).
		ThenDo(fault.VerbLand.On("", "--commit", "--rebase"))
}

// moveRef swaps the branch from j.From to j.To. Run in the checkout, git also logs it for HEAD.
func (t *transaction) moveRef(ctx context.Context, j *journal) error {
	// Git gets the lock as its input, so that it holds the lock until it ends, even if we die.
	err := t.git(cmp.Or(j.Checkout.Dir, t.root)).Stdin(t.lock).
		Run(ctx, "update-ref", "--create-reflog", "-m", "landrail: land", heads+j.Branch, j.To, j.From)
	if err == nil {
		return nil
	}
	tip, _, tipErr := t.Tip(ctx, j.Branch)
	switch {
	case tipErr != nil:
		return err
	case tip == j.To: // git died after its work
		return nil
	}
	return cmp.Or(checkTip(j.Branch, j.From, tip), err)
}

// breakRefLocks removes the locks of an update-ref of ours that was killed
// outright. Such a lock dates from the journal's note, holds our commit or
// nothing yet, and unlike a living git's it does not go away.
func (t *transaction) breakRefLocks(ctx context.Context, j *journal) error {
	if j.RefUpdate.IsZero() {
		return nil
	}
	locks := []string{filepath.Join(t.common, heads+j.Branch+".lock")}
	if j.Checkout != (checkout{}) {
		locks = append(locks, j.Checkout.gitPath("HEAD.lock"))
	}
	stale := map[string]os.FileInfo{}
	for _, lock := range locks {
		info, err := os.Lstat(lock)
		if err != nil {
			continue
		}
		data, err := os.ReadFile(lock)
		if err != nil || !strings.HasPrefix(j.To+"\n", string(data)) {
			return nil
		}
		if age := info.ModTime().Sub(j.RefUpdate); age < -clockGrain || age > refLockWindow {
			return nil
		}
		stale[lock] = info
	}
	if len(stale) == 0 {
		return nil
	}
	if err := sleep(ctx, lockTimeout); err != nil {
		return err
	}
	for lock, before := range stale {
		if now, err := os.Lstat(lock); err == nil && os.SameFile(before, now) && now.ModTime().Equal(before.ModTime()) {
			if err := os.Remove(lock); err != nil {
				return err
			}
		}
	}
	return nil
}
