package plugin

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/landrail/landrail/internal/base/fault"
)

// A file is one of a host's, as it was read.
type file struct {
	path   string
	target string // where path's symlinks lead
	data   []byte
	mode   fs.FileMode
	exists bool
}

func readFile(path string) (file, error) {
	f := file{path: path, target: path, mode: 0o600}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	}
	if err == nil {
		f.mode, f.exists = info.Mode().Perm(), true
		f.target, err = filepath.EvalSymlinks(path)
	}
	if err == nil {
		f.data, err = os.ReadFile(f.target)
	}
	if err != nil {
		return f, fault.New(fault.InvalidConfig, "cannot read %s: %w", path, err).Then("ls -l %s", path)
	}
	return f, nil
}

// writable refuses a file that its owner has made read-only, which a rename would not notice.
func (f file) writable() error {
	if f.mode&0o200 == 0 {
		return fault.New(fault.InvalidConfig, "%s is read-only; nothing was changed", f.target).
			Then("chmod u+w %s", f.target)
	}
	return nil
}

// replace writes data wholly or not at all, or deletes the file for nil.
func (f file) replace(data []byte) error {
	if now, err := readFile(f.path); err != nil {
		return err
	} else if !bytes.Equal(now.data, f.data) {
		return errors.New("another program has just changed it")
	}
	if data == nil {
		return os.Remove(f.path)
	}
	dir := filepath.Dir(f.target)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(f.target, data, f.mode, renameio.WithTempDir(dir), renameio.IgnoreUmask())
}

// missing lists path and those of its parents that do not exist.
func missing(path string) (paths []string) {
	for ; ; path = filepath.Dir(path) {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return paths
		}
		paths = append(paths, path)
	}
}
