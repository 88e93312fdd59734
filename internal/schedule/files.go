package schedule

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/suspended"
)

const (
	workerLock = "worker.lock"
	changeLock = "change.lock"
	// bellName is a named pipe on which a sleeping worker hears of changes.
	bellName = "bell"
)

// ManifestPath is where the copy of an applied manifest is.
func (st Store) ManifestPath(digest string) string {
	return filepath.Join(st.Dir, strings.TrimPrefix(digest, "sha256:")+".json")
}

// Keep copies a manifest. Call it, and Put what refers to it, under Lock.
func (st Store) Keep(digest string, text []byte) error {
	return privatefs.WriteFile(st.ManifestPath(digest), text)
}

// Sweep removes the copies that neither a schedule nor inUse, a list of paths, names. Call it under Lock.
func (st Store) Sweep(ctx context.Context, inUse []string) error {
	all, err := st.List(ctx)
	if err != nil {
		return err
	}
	for _, s := range all {
		if s.Tasks != nil {
			inUse = append(inUse, st.ManifestPath(s.Tasks.Digest))
		}
	}
	files, err := os.ReadDir(st.Dir)
	for _, file := range files {
		if path := filepath.Join(st.Dir, file.Name()); filepath.Ext(path) == ".json" && !slices.Contains(inUse, path) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

// Lock lets one process at a time make a change of several steps.
func (st Store) Lock(ctx context.Context) (io.Closer, error) {
	defer suspended.Relieve(filepath.Join(st.Dir, changeLock))()
	return st.lock(ctx, changeLock, 20*time.Millisecond)
}

func (st Store) lock(ctx context.Context, name string, poll time.Duration) (io.Closer, error) {
	if err := privatefs.Dir(st.Dir); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(st.Dir, name))
	_, err := lock.TryLockContext(ctx, poll)
	return lock, err
}

// Attended reports whether a worker is firing the schedules.
func (st Store) Attended() bool {
	lock := flock.New(filepath.Join(st.Dir, workerLock), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// ring may fail: there may be no worker, and one that hears nothing looks within longestSleep.
func (st Store) ring() {
	bell, err := unix.Open(
		filepath.Join(st.Dir, bellName),
		unix.O_WRONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW|unix.O_CLOEXEC,
		0,
	)
	if err == nil {
		_, _ = unix.Write(bell, []byte{0})
		_ = unix.Close(bell)
	}
}

// listen calls heard after each ring, until stop. Only the worker that holds the lock may listen.
func (st Store) listen(heard func()) (stop func(), err error) {
	path := filepath.Join(st.Dir, bellName)
	_ = os.Remove(path) // an earlier worker's, if any
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return nil, &os.PathError{Op: "mkfifo", Path: path, Err: err}
	}
	bell, err := os.OpenFile(path, os.O_RDWR, 0) // being a writer too, it never reads an end
	if err != nil {
		return nil, err
	}
	go func() {
		for rings := make([]byte, 512); ; heard() {
			if _, err := bell.Read(rings); err != nil {
				return
			}
		}
	}()
	return func() {
		_ = os.Remove(path)
		_, _ = bell.Write([]byte{0}) // on macOS, closing a pipe does not end a read
		_ = bell.Close()
	}, nil
}
