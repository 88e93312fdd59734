package privatefs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// staleTemporary is the age at which no WriteFile can still be at work on a file.
const staleTemporary = time.Hour

// A Remover removes files and counts the disk space that they took. With DryRun it only counts.
type Remover struct{ DryRun bool }

// Remove returns the bytes that the paths took. They need not exist.
func (b Remover) Remove(paths ...string) (bytes int64, err error) {
	for _, path := range paths {
		bytes += Size(path)
		if !b.DryRun {
			err = errors.Join(err, RemoveAll(path))
		}
	}
	return bytes, err
}

// Scratches removes the Scratch folders in parent that no process holds.
func (b Remover) Scratches(parent string) (bytes int64, err error) {
	turn, err := lockFolder(parent, syscall.LOCK_EX)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	entries, err := os.ReadDir(parent)
	var abandoned []*os.File
	for _, entry := range entries {
		if entry.IsDir() && strings.HasSuffix(entry.Name(), scratchSuffix) {
			lock, err := lockFolder(filepath.Join(parent, entry.Name()), syscall.LOCK_EX|syscall.LOCK_NB)
			if err == nil {
				abandoned = append(abandoned, lock)
			}
		}
	}
	err = errors.Join(err, unlockFolder(turn))
	for _, lock := range abandoned {
		size, removeErr := b.Remove(lock.Name())
		bytes, err = bytes+size, errors.Join(err, removeErr, unlockFolder(lock))
	}
	return bytes, err
}

// Temporaries removes what a killed WriteFile left below dir.
func (b Remover) Temporaries(dir string) (int64, error) {
	var stale []string
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasPrefix(entry.Name(), ".tmp-") {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > staleTemporary {
				stale = append(stale, path)
			}
		}
		return nil
	})
	return b.Remove(stale...)
}

// Size is the disk space of what can be listed at and below path. It follows no symlink.
func Size(path string) (bytes int64) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			if stat, ok := info.Sys().(*syscall.Stat_t); ok {
				bytes += stat.Blocks * 512
			}
		}
		return nil
	})
	return bytes
}
