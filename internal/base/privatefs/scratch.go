package privatefs

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const scratchSuffix = ".scratch"

// A Scratch is a folder that lasts no longer than its process needs it. It is
// locked while in use, so one that is not was left by a process that was killed.
type Scratch struct {
	Dir  string
	lock *os.File
}

// NewScratch makes a folder in parent, and removes the abandoned ones there.
func NewScratch(parent, prefix string) (*Scratch, error) {
	if err := Dir(parent); err != nil {
		return nil, err
	}
	// The parent's lock covers the moment between making a folder and locking it.
	turn, err := lockFolder(parent, syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(parent) // what is missed now goes next time
	for _, entry := range entries {
		if dir := filepath.Join(parent, entry.Name()); entry.IsDir() && strings.HasSuffix(dir, scratchSuffix) {
			if lock, err := lockFolder(dir, syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
				defer (&Scratch{Dir: dir, lock: lock}).Remove() //nolint:errcheck // likewise
			}
		}
	}
	defer unlockFolder(turn) //nolint:errcheck // before the removals, which may be slow
	s := &Scratch{}
	s.Dir, err = os.MkdirTemp(parent, prefix+"*"+scratchSuffix)
	if err != nil {
		return nil, err
	}
	s.lock, err = lockFolder(s.Dir, syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Remove deletes the folder.
func (s *Scratch) Remove() error { return errors.Join(RemoveAll(s.Dir), unlockFolder(s.lock)) }

func lockFolder(dir string, how int) (*os.File, error) {
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), how); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// unlockFolder does not rely on closing, since another goroutine's child may have yet to exec.
func unlockFolder(lock *os.File) error {
	return errors.Join(syscall.Flock(int(lock.Fd()), syscall.LOCK_UN), lock.Close())
}
