package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
)

// keptCopy is the folder in a Layered mount's Upper that stands in for the
// overlay. It holds the copy, "tree", and once that is whole the file
// "copied", which names its source and has the time when that was last read.
const keptCopy = ".landrail-copy-v1"

// privateCopy returns a copy of m's source that serves in place of an overlay.
// A kept copy takes in what the source has gained since its last use; what the
// source has changed or lost stays as it was.
func (s *scratch) privateCopy(ctx context.Context, m Mount) (string, error) {
	upper, work, err := s.layers(m)
	if err != nil {
		return "", err
	}
	if len(m.Layers) > 0 { // the last was copied from the ones before it
		last := m.Layers[len(m.Layers)-1]
		m.Source = filepath.Join(last, keptCopy, "tree")
		if _, err := os.Stat(m.Source); err != nil {
			return "", fmt.Errorf("%s was made with overlays, which this sandbox lacks; delete it", last)
		}
	}
	if m.Access == Throwaway {
		tree := filepath.Join(upper, "tree")
		return tree, treeCopier{ctx: ctx}.add(m.Source, tree)
	}
	dir := filepath.Join(upper, keptCopy)
	tree := filepath.Join(dir, "tree")
	stamp := filepath.Join(dir, "copied")
	next := filepath.Join(work, "copied")
	// By the file system's clock, which is coarser than ours.
	if err := os.WriteFile(next, []byte(m.Source), 0o600); err != nil {
		return "", err
	}
	c := treeCopier{ctx: ctx, staging: filepath.Join(work, "file")}
	copiedFrom, _ := os.ReadFile(stamp) // without it the copy is made anew
	if info, statErr := os.Stat(stamp); statErr == nil && string(copiedFrom) == m.Source {
		c.since = info.ModTime()
		err = c.refresh(m.Source, tree)
	} else if err = errors.Join(privatefs.RemoveAll(dir), os.Mkdir(dir, 0o700)); err == nil {
		err = c.add(m.Source, tree)
	}
	if err != nil {
		return "", err
	}
	return tree, os.Rename(next, stamp)
}

// A treeCopier copies folders, files and symlinks, with their modes and times. It
// follows no symlink, and leaves out what we may not read.
type treeCopier struct {
	ctx     context.Context
	since   time.Time
	staging string // where refresh builds an entry, so that none appears in part
}

// add copies from to a path that is free.
func (c treeCopier) add(from, to string) error {
	info, err := os.Lstat(from)
	if err := errors.Join(c.ctx.Err(), unlessOutOfReach(err)); err != nil || info == nil {
		return err
	}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		text, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(text, to)
	case info.IsDir():
		if err := os.Mkdir(to, 0o700); err != nil {
			return err
		}
		err = eachEntry(from, to, c.add)
	case info.Mode().IsRegular():
		var source *os.File
		if source, err = os.Open(from); err != nil {
			return unlessOutOfReach(err)
		}
		defer source.Close()
		err = writeNew(to, source)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(os.Chmod(to, info.Mode().Perm()), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// refresh adds what is new in from and missing in to. What is old and missing
// was removed by a sandboxed program, and stays so.
func (c treeCopier) refresh(from, to string) error {
	source, err := os.Lstat(from)
	if err := errors.Join(c.ctx.Err(), unlessOutOfReach(err)); err != nil || source == nil {
		return err
	}
	switch copied, err := os.Lstat(to); {
	case err == nil && copied.IsDir() && source.IsDir():
		return eachEntry(from, to, c.refresh)
	case !errors.Is(err, fs.ErrNotExist), !time.Unix(source.Sys().(*syscall.Stat_t).Ctim.Unix()).After(c.since):
		return nil
	}
	if err := c.add(from, c.staging); err != nil {
		return err
	}
	// Go's module cache has folders that their owner cannot write, nor move.
	parent, err := os.Lstat(filepath.Dir(to))
	if err != nil {
		return err
	}
	if err := os.Chmod(filepath.Dir(to), parent.Mode()|0o700); err != nil {
		return err
	}
	if source.IsDir() {
		err = errors.Join(os.Chmod(c.staging, 0o700), os.Rename(c.staging, to), os.Chmod(to, source.Mode().Perm()))
	} else {
		err = unlessOutOfReach(os.Rename(c.staging, to))
	}
	return errors.Join(err, os.Chmod(filepath.Dir(to), parent.Mode()))
}

func eachEntry(from, to string, do func(from, to string) error) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		if err := do(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return unlessOutOfReach(err)
}

// writeNew shares the data with its source on a file system that can, such as Btrfs or XFS.
func writeNew(path string, source *os.File) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Close())
}

func unlessOutOfReach(err error) error {
	if unreadable(err) {
		return nil
	}
	return err
}
