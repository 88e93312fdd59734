package land

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/git"
)

// Files in a checkout's git folder.
const (
	indexFile    = "index"
	indexLock    = "index.lock"
	lockSource   = "landrail-lock"
	draftIndex   = "landrail-index.draft"
	pendingIndex = "landrail-index" // complete, and due as soon as the branch has moved
)

const (
	// lockMark is the content of an index lock of ours, which no git would write.
	// During a transaction, such a lock belongs to this process or to a dead one.
	lockMark = "landrail is landing; if it was killed, run the same landrail land command again\n"
	// lockTimeout outlasts the git status that an editor runs in the background.
	lockTimeout = time.Second
)

func (c checkout) holdsLock() bool {
	info, err := os.Lstat(c.gitPath(indexLock))
	if err != nil || info.Size() != int64(len(lockMark)) {
		return false
	}
	data, _ := os.ReadFile(c.gitPath(indexLock)) // an unreadable lock is not ours
	return string(data) == lockMark
}

// awaitIndex refuses when another git keeps the index locked.
func (c checkout) awaitIndex(ctx context.Context) error {
	for start := time.Now(); exists(c.gitPath(indexLock)) && !c.holdsLock(); {
		if time.Since(start) > lockTimeout {
			return c.locked()
		}
		if err := sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
	return nil
}

func (c checkout) locked() error {
	return fault.New(fault.CheckoutConflict,
		"in the checkout at %s, another git holds %s; let it finish, or remove the file if none is running",
		c.Dir, c.gitPath(indexLock)).
		Then("ls -l %s", shellescape.Quote(c.gitPath(indexLock)))
}

// lockIndex takes git's own lock. It is made as a hard link, so that it has its
// mark from its first instant.
func (c checkout) lockIndex(ctx context.Context) error {
	if c.holdsLock() {
		return nil
	}
	if err := os.WriteFile(c.gitPath(lockSource), []byte(lockMark), 0o644); err != nil {
		return err
	}
	if err := c.awaitIndex(ctx); err != nil {
		return err
	}
	err := os.Link(c.gitPath(lockSource), c.gitPath(indexLock))
	if err != nil && !errors.Is(err, fs.ErrExist) { // a file system without hard links
		err = copyFile(c.gitPath(lockSource), c.gitPath(indexLock))
	}
	if errors.Is(err, fs.ErrExist) {
		return c.locked()
	}
	return err
}

// unlockIndex removes our files from the git folder, the lock if it is ours.
func (c checkout) unlockIndex() error {
	names := []string{pendingIndex, draftIndex, draftIndex + ".lock", lockSource}
	if c.holdsLock() {
		names = append(names, indexLock)
	}
	return c.remove(names...)
}

func (c checkout) remove(names ...string) error {
	for _, name := range names {
		if err := os.Remove(c.gitPath(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// editIndex lets edit change a copy of the locked index, then gives the copy a name.
// Git rereads files as it writes an index, and they may be the agent's by now. So
// it starts nothing but the filters that keep names.
func (t *transaction) editIndex(
	ctx context.Context,
	c checkout,
	name string,
	keep []string,
	edit func(git.Runner) error,
) error {
	filters, err := t.driversOf(ctx, c.Dir)
	if err != nil {
		return err
	}
	if err := c.remove(draftIndex, draftIndex+".lock"); err != nil {
		return err
	}
	// The copy keeps the index's time, which git uses to decide which files it must read again.
	if err := copyFile(c.gitPath(indexFile), c.gitPath(draftIndex)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	in := filters.only(t.git(c.Dir), keep...).Env("GIT_INDEX_FILE="+c.gitPath(draftIndex), noTransport)
	if err := edit(in); err != nil {
		return err
	}
	t.pause()
	if !exists(c.gitPath(draftIndex)) { // no index before, and nothing to put in one
		return nil
	}
	return os.Rename(c.gitPath(draftIndex), c.gitPath(name))
}

// prepareIndex writes the pending index: the present one, listed in index, with
// each change made whose path still has its old entry.
func (t *transaction) prepareIndex(
	ctx context.Context,
	c checkout,
	index map[string]indexEntry,
	changes []change,
) error {
	var due []change
	var skipped []string
	for _, change := range changes {
		if present := index[change.path]; present.entry == change.from {
			due = append(due, change)
			if present.skipWorktree && change.to != absent {
				skipped = append(skipped, change.path)
			}
		}
	}
	return t.editIndex(ctx, c, pendingIndex, nil, func(in git.Runner) error {
		// In a sparse index, git 2.39 silently drops a new entry below a folded folder.
		in = in.Config("index.sparse=false")
		if err := setEntries(ctx, in, due); err != nil || len(skipped) == 0 {
			return err
		}
		return in.Stdin(terminated(skipped)).Run(ctx, "update-index", "--skip-worktree", "-z", "--stdin")
	})
}

// installIndex makes the pending index the checkout's.
func (t *transaction) installIndex(ctx context.Context, c checkout) error {
	t.pause()
	if err := os.Rename(c.gitPath(pendingIndex), c.gitPath(indexFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Only a cache, which the next git status would fill too; but git diff-index would not.
	_ = t.editIndex(ctx, c, indexFile, t.standardFilters(ctx, c.Dir), func(in git.Runner) error {
		return in.Run(ctx, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
	})
	return nil
}

// checkIndex refuses changes that collide with something the user has staged.
func (c checkout) checkIndex(index map[string]indexEntry, changes []change) error {
	staged := func(path string) error {
		return c.conflict("the change would overwrite your staged edits to %q; commit them or set them aside", path)
	}
	changed, added := map[string]bool{}, map[string]bool{}
	for _, change := range changes {
		if present := index[change.path].entry; present != change.from && present != change.to {
			return staged(change.path)
		}
		changed[change.path], added[change.path] = true, change.from == absent
	}
	for _, change := range changes {
		for parent := range parents(change.path) {
			if _, isFile := index[parent]; isFile && !changed[parent] && change.to != absent {
				return staged(parent)
			}
		}
	}
	for path := range index {
		for parent := range parents(path) {
			if added[parent] && !changed[path] {
				return staged(path)
			}
		}
	}
	return nil
}
