package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/repo/git"
)

// A checkout is a folder of files. Its index and record lie beside it, where
// no sandbox sees them.
type checkout struct {
	dir string
	git git.Runner
	// live is set while a sandbox may be writing to dir. A scan then changes nothing, and opens files only through it.
	live *os.Root
}

func (r *Repo) checkout(slot, name string) checkout {
	c := checkout{dir: filepath.Join(slot, name)}
	c.git = r.store.In(c.dir).Env("GIT_WORK_TREE="+c.dir, "GIT_INDEX_FILE="+c.index()).Config("core.bare=false")
	return c
}

func (c checkout) index() string { return c.dir + ".index" }

// record is the file that says what the checkout holds. It is removed before
// the checkout changes, so a checkout without a record is rebuilt.
func (c checkout) record() string { return c.dir + ".record" }

// gitDir is what a sandbox sees as .git. Host git never runs in it.
func (c checkout) gitDir() string { return c.dir + ".git" }

// unlock removes the index lock of a killed git. Only the slot's holder runs
// git here, so any lock is stale.
func (c checkout) unlock() error { return os.RemoveAll(c.index() + ".lock") }

// A movement says how far move may trust the files to match the index.
type movement string

const (
	trusting  movement = "-m"      // touches only the paths that differ between the trees
	restoring movement = "--reset" // also looks at every other file, and restores it
)

// move deletes the paths in sweep and brings the checkout from one tree to
// another. With from unknown, or when that fails, it starts from nothing.
func (c checkout) move(ctx context.Context, from, to string, sweep []string, how movement) error {
	if err := errors.Join(os.RemoveAll(c.record()), c.unlock()); err != nil {
		return err
	}
	if from != "" && removeBelow(c.dir, sweep) == nil && c.update(ctx, to, how) == nil {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := errors.Join(privatefs.RemoveAll(c.dir), os.RemoveAll(c.index()), c.unlock()); err != nil {
		return err
	}
	if err := os.Mkdir(c.dir, 0o700); err != nil {
		return err
	}
	return c.git.Config("checkout.workers=0").Run(ctx, "read-tree", string(restoring), "-u", to)
}

func (c checkout) update(ctx context.Context, to string, how movement) error {
	// There is seldom anything to restore, and diff-files finds that out on all processors.
	if c.updateByName(ctx, to) &&
		(how == trusting || c.git.Run(ctx, "diff-files", "--quiet", "--ignore-submodules=dirty") == nil) {
		return nil
	}
	return c.git.Run(ctx, "read-tree", string(how), "-u", to)
}

// updateByName checks out the paths that differ, which takes half the time of merging a
// whole tree. It reports false if they are many, or a file and a folder change places.
func (c checkout) updateByName(ctx context.Context, to string) bool {
	const few = 32 // git matches each against every file
	names, err := c.git.Fields(ctx, "diff-index", "--cached", "-z", "--name-only", "--ignore-submodules=none", to, "--")
	if err != nil || len(names) > few {
		return false
	}
	for _, name := range names {
		for dir := range parents(name) {
			if slices.Contains(names, dir) {
				return false
			}
		}
	}
	return len(names) == 0 ||
		c.git.Env("GIT_LITERAL_PATHSPECS=1").
			Run(ctx, append([]string{"checkout", "--quiet", "--no-overlay", to, "--"}, names...)...) ==
			nil
}

// reindex replaces the index with one of tree, and leaves the files alone.
func (c checkout) reindex(ctx context.Context, tree string) error {
	if err := c.unlock(); err != nil {
		return err
	}
	return c.git.Run(ctx, "read-tree", tree)
}

// intact reports whether the checkout's folder and index are still there.
func (c checkout) intact() bool {
	_, err := os.Lstat(c.index())
	return err == nil && isFolder(c.dir)
}
