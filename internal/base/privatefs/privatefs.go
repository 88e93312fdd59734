// Package privatefs creates folders and files that only their owner can read,
// and refuses a destination that someone else could have prepared.
package privatefs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/landrail/landrail/internal/base/fault"
)

// Dir creates path and its missing parents with mode 0700. An existing path
// must be a real folder of the user's that no one else can write; its mode is
// narrowed to 0700.
func Dir(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return os.MkdirAll(path, 0o700)
	case err != nil:
		return err
	}
	if err := inspect(path, info, fs.ModeDir); err != nil {
		return err
	}
	if info.Mode().Perm() != 0o700 {
		return os.Chmod(path, 0o700)
	}
	return nil
}

// CheckFile refuses a path that exists and is not a regular file of the user's.
func CheckFile(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	}
	return inspect(path, info, 0)
}

// Open opens or creates a file with mode 0600 in a private folder.
func Open(path string, flag int) (*os.File, error) {
	if err := errors.Join(Dir(filepath.Dir(path)), CheckFile(path)); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, flag|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	if err := file.Chmod(0o600); err != nil { // one restored from a backup may be wider
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// ReadFile reads a file, unless CheckFile refuses it.
func ReadFile(path string) ([]byte, error) {
	if err := CheckFile(path); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// WriteFile replaces path with data, wholly or not at all.
func WriteFile(path string, data []byte) error {
	if err := errors.Join(Dir(filepath.Dir(path)), CheckFile(path)); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".tmp-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// RemoveAll deletes path like os.RemoveAll, also where a program left folders
// that their owner cannot write or enter, as Go's module cache and overlayfs do.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // a folder that stays shut fails the removal below
		}
		return nil
	})
	return os.RemoveAll(path)
}

func inspect(path string, info fs.FileInfo, kind fs.FileMode) error {
	unsafe := func(why string) *fault.Error {
		return fault.New(fault.UnsafePath, "%s %s, so landrail will not keep state there", path, why).
			Then("export LANDRAIL_HOME=<a new folder of your own>")
	}
	stat, _ := info.Sys().(*syscall.Stat_t)
	switch {
	case info.Mode().Type() == fs.ModeSymlink:
		return unsafe("is a symlink")
	case info.Mode().Type() != kind:
		return unsafe("is the wrong kind of file")
	case stat != nil && int(stat.Uid) != os.Geteuid():
		return unsafe("belongs to another user")
	case info.Mode().Perm()&0o002 != 0:
		return unsafe("can be written by every user")
	}
	return nil
}
