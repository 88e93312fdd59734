package land

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/suspended"
	"github.com/landrail/landrail/internal/repo/git"
)

const pollInterval = 20 * time.Millisecond

// A transaction is the time in which one landrail process has the repository locked against the others.
type transaction struct {
	*Repo
	common  string   // the git folder that all worktrees share
	lock    *os.File // that folder itself, so that locking writes nothing there
	scratch string   // in the store

	applying  []string             // the trees of an Apply
	drivers   map[string]drivers   // by checkout
	exposures map[string]*exposure // by checkout
}

// inTransaction waits for the other landings in the repository, and then runs work under the lock.
func (r *Repo) inTransaction(ctx context.Context, work func(*transaction) error) error {
	common, err := r.commonDir(ctx)
	if err != nil {
		return err
	}
	lock, err := os.Open(common)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := suspended.Await(
		ctx,
		common,
		func(ctx context.Context) error { return awaitLock(ctx, lock) },
	); err != nil {
		return err
	}

	// The name is new each time, since the git of a killed process may still be writing.
	scratches := filepath.Join(r.store, "landing")
	if err := privatefs.Dir(scratches); err != nil {
		return err
	}
	defer os.RemoveAll(scratches)
	scratch, err := os.MkdirTemp(scratches, "")
	if err != nil {
		return err
	}
	t := &transaction{
		Repo:      r,
		common:    common,
		lock:      lock,
		scratch:   scratch,
		drivers:   map[string]drivers{},
		exposures: map[string]*exposure{},
	}
	if err := os.MkdirAll(t.temp("objects/info"), 0o700); err != nil {
		return err
	}
	alternates := filepath.Join(common, "objects") + "\n" + filepath.Join(r.store, "objects") + "\n"
	if err := os.WriteFile(t.temp("objects/info/alternates"), []byte(alternates), 0o600); err != nil {
		return err
	}
	return work(t)
}

func awaitLock(ctx context.Context, lock *os.File) error {
	for {
		if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		if err := sleep(ctx, pollInterval); err != nil {
			return err
		}
	}
}

func (r *Repo) commonDir(ctx context.Context) (string, error) {
	return r.git(r.root).Line(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
}

func (t *transaction) temp(name string) string { return filepath.Join(t.scratch, name) }

// draft runs git in dir with the user's filters and line endings, and sees their
// objects and the store's, but writes its index and objects in the scratch folder.
func (t *transaction) draft(dir string) git.Runner {
	in := t.git(dir)
	if t.base != "" { // the checkout may hold an agent's files, so a partial clone must not start ssh there
		in = in.Env("GIT_NO_LAZY_FETCH=1")
	}
	return in.Env("GIT_OBJECT_DIRECTORY="+t.temp("objects"), "GIT_INDEX_FILE="+t.temp("index")).
		Config("core.splitIndex=false", "core.sparseCheckout=false", "index.sparse=false", "core.ignoreStat=false",
			"core.safecrlf=false")
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
