package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/repo/git/index"
)

// A checkout is a folder of files. Its index and record lie beside it, where
// no sandbox sees them.
type checkout struct {
	dir  string
	hash string // sha1 or sha256
	git  git.Runner
	// live is set while a sandbox may be writing to dir. A scan then changes nothing, and opens files only through it.
	live *os.Root
}

func (r *Repo) checkout(slot, name string) checkout {
	c := checkout{dir: filepath.Join(slot, name), hash: r.hash}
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
type movement int

const (
	trusting  movement = iota // touches only the paths that differ between the trees
	settled                   // also restores the files of the folders in which a name came or went
	restoring                 // also looks at every other file, and restores it
)

// move deletes the paths in sweep and brings the checkout from one tree to
// another. With from unknown, or when that fails, it starts from nothing.
func (c checkout) move(ctx context.Context, from, to string, sweep []string, how movement) error {
	if err := errors.Join(os.RemoveAll(c.record()), c.unlock()); err != nil {
		return err
	}
	if from != "" && removeBelow(c.dir, sweep) == nil && c.update(ctx, to, sweep, how) == nil {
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
	return c.git.Config("checkout.workers=0").Run(ctx, "read-tree", "--reset", "-u", to)
}

func (c checkout) update(ctx context.Context, to string, swept []string, how movement) error {
	if err := c.updateInPart(ctx, to, swept, how); err == nil || errors.Is(err, index.ErrDamaged) {
		return err
	}
	if how == trusting {
		return c.git.Run(ctx, "read-tree", "-m", "-u", to)
	}
	return c.git.Run(ctx, "read-tree", "--reset", "-u", to)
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
