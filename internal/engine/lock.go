package engine

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/suspended"
)

const lockPoll = 10 * time.Millisecond

// A fileLock is an exclusive flock. It belongs to the open file, so a child that inherits the file has the lock.
type fileLock struct{ file *os.File }

// lockFile waits for a lock that is held briefly, also if its holder is suspended.
func lockFile(ctx context.Context, path string) (lock *fileLock, err error) {
	err = suspended.Await(ctx, path, func(ctx context.Context) error {
		lock, err = pollLock(ctx, path)
		return err
	})
	return lock, err
}

// pollLock waits for the lock until ctx ends, and tries at least once.
func pollLock(ctx context.Context, path string) (*fileLock, error) {
	file, err := privatefs.Open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	for {
		err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		if err == nil {
			return &fileLock{file: file}, nil
		}
		if errors.Is(err, unix.EWOULDBLOCK) || errors.Is(err, unix.EINTR) {
			select {
			case <-time.After(lockPoll):
				continue
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		return nil, errors.Join(err, file.Close())
	}
}

// inheritLock takes over the lock on path that came with an inherited file, or returns nil if none did.
func inheritLock(inherited *os.File, path string) *fileLock {
	have, err := inherited.Stat()
	if err != nil {
		return nil
	}
	want, err := os.Stat(path)
	if err != nil || !os.SameFile(have, want) || unix.Flock(int(inherited.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		return nil
	}
	own, err := unix.FcntlInt(inherited.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	return &fileLock{file: os.NewFile(uintptr(own), path)}
}

// Close unlocks, whoever else has the file. A second call does nothing.
func (l *fileLock) Close() error {
	if l.file == nil {
		return nil
	}
	return errors.Join(unix.Flock(int(l.file.Fd()), unix.LOCK_UN), l.leave())
}

// leave closes the file, and leaves the lock with the processes that have inherited it.
func (l *fileLock) leave() error {
	file := l.file
	l.file = nil
	return file.Close()
}
