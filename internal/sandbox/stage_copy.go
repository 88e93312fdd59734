package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
)

// maxPointer bounds the size of a script or import file whose paths are rewritten.
const maxPointer = 1 << 20

// unfinishedPrefix starts the name of a file that is being copied.
const unfinishedPrefix = ".landrail-"

// A copier makes one folder equal to another, and copies only what differs.
type copier struct {
	covers   map[string]cover // by path in the copy
	lastCopy time.Time        // a file of the copy that changed later is not trusted
	addOnly  bool             // what the copy has, stays
	only     selection
	// Links and installed scripts that name original get moved in its place.
	original, moved string
	installed       bool // this part of the copy is a dependency folder
}

// A cover is what a deeper mount puts at a path. One with no source is a folder on the way to it.
type cover struct {
	source string
	link   bool
}

func (c copier) cover(path string, with cover) {
	c.covers[path] = with
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, known := c.covers[dir]; !known {
			c.covers[dir] = cover{}
		}
	}
}

func (c copier) copy(ctx context.Context, from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return c.entry(ctx, proc.Resolved(from), to)
}

func (c copier) entry(ctx context.Context, from, to string) error {
	over, covered := c.covers[to]
	if over.link {
		return cmp.Or(privatefs.RemoveAll(to), os.Symlink(over.source, to))
	}
	if over.source != "" {
		from, c.installed, c.only = proc.Resolved(over.source), c.original != "", nil
	}
	have, missing := os.Lstat(to)
	want, below, err := c.only.lstat(from)
	c.only = below
	switch {
	case covered && over.source == "" && err == nil && !want.IsDir():
		return fmt.Errorf("%s is in the way of a deeper mount", from)
	case covered && over.source == "", err == nil && want.IsDir():
		return c.folder(ctx, from, to, have)
	case covered && err != nil:
		return err
	case missing == nil && c.addOnly:
		return nil
	case err == nil && missing == nil && c.current(from, to, want, have):
		return nil
	}
	if missing == nil {
		if err := privatefs.RemoveAll(to); err != nil {
			return err
		}
	}
	switch {
	case err != nil: // a shared cache can lose a file meanwhile
		return nil
	case want.Mode().IsRegular():
		return c.file(from, to, want)
	case want.Mode()&fs.ModeSymlink != 0:
		return c.link(from, to)
	}
	return nil
}

func (c copier) folder(ctx context.Context, from, to string, have fs.FileInfo) error {
	err := ctx.Err()
	if have == nil || !have.IsDir() {
		err = errors.Join(err, os.RemoveAll(to), os.Mkdir(to, 0o700))
	} else if have.Mode().Perm() != 0o700 {
		err = errors.Join(err, os.Chmod(to, 0o700))
	}
	if err != nil {
		return err
	}
	names := map[string]bool{}
	for _, dir := range []string{from, to} {
		entries, err := os.ReadDir(dir)
		if err != nil && (dir == to || !unreadable(err)) {
			return err
		}
		for _, entry := range entries {
			names[entry.Name()] = true
		}
	}
	if _, onTheWay := c.covers[to]; onTheWay {
		for path := range c.covers {
			if filepath.Dir(path) == to {
				names[filepath.Base(path)] = true
			}
		}
	}
	for name := range names {
		if err := c.entry(ctx, filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}

// unreadable means that a sandbox could not have read it either.
func unreadable(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

// current goes by change times too, which no program can set back.
func (c copier) current(from, to string, want, have fs.FileInfo) bool {
	if !want.Mode().IsRegular() || want.Mode() != have.Mode() || want.Size() != have.Size() ||
		!want.ModTime().Equal(have.ModTime()) {
		return false
	}
	copied := changed(to)
	return changed(from).Before(copied) && !copied.After(c.lastCopy)
}

func changed(path string) time.Time {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return time.Now()
	}
	return time.Unix(stat.Ctim.Unix())
}

func (c copier) file(from, to string, want fs.FileInfo) error {
	source, err := os.Open(from)
	if unreadable(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer source.Close()
	// A file gets its name only when it is whole, since addOnly would keep half of one.
	copied, err := c.duplicate(source, want, filepath.Dir(to))
	if copied == "" {
		return err
	}
	err = errors.Join(err, os.Chmod(copied, want.Mode().Perm()), os.Chtimes(copied, time.Time{}, want.ModTime()))
	if err != nil {
		return errors.Join(err, os.Remove(copied))
	}
	return os.Rename(copied, to)
}

// duplicate makes a file in dir with source's content. It returns the path even if it fails halfway.
func (c copier) duplicate(source *os.File, info fs.FileInfo, dir string) (string, error) {
	var content io.Reader = source
	if c.installed && info.Size() <= maxPointer && pointsAtCode(source.Name()) {
		data, err := io.ReadAll(source)
		if err != nil {
			return "", err
		}
		if !bytes.ContainsRune(data, 0) {
			data = []byte(c.redirect(string(data)))
		}
		content = bytes.NewReader(data)
	} else if path, cloned := cloneFile(source, dir); cloned {
		return path, nil
	}
	copied, err := os.CreateTemp(dir, unfinishedPrefix)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(copied, content)
	return copied.Name(), errors.Join(err, copied.Close())
}

// pointsAtCode recognises the files in which installers record absolute paths:
// Python's editable installs, and the scripts that start a tool.
func pointsAtCode(path string) bool {
	name, folder := filepath.Base(path), filepath.Base(filepath.Dir(path))
	return folder == "bin" || folder == ".bin" || strings.HasSuffix(name, ".pth") ||
		strings.HasSuffix(name, ".egg-link") ||
		folder == "site-packages" && strings.HasSuffix(name, ".py")
}

func (c copier) redirect(text string) string {
	return moves{c.original: c.moved, proc.Resolved(c.original): c.moved}.apply(text)
}

func (c copier) link(from, to string) error {
	text, err := os.Readlink(from)
	if err != nil {
		return err
	}
	if c.original != "" {
		// Where the link would lead if the copy were mounted at the original's path.
		leads := text
		if !filepath.IsAbs(text) {
			leads = filepath.Join(rebase(filepath.Dir(to), c.moved, c.original), text)
		}
		stays := !filepath.IsAbs(text) && proc.Within(c.moved, filepath.Join(filepath.Dir(to), text))
		if root := proc.Resolved(c.original); !stays && proc.Within(c.original, leads) {
			text = rebase(filepath.Clean(leads), c.original, c.moved)
		} else if !stays && proc.Within(root, proc.Resolved(leads)) {
			text = rebase(proc.Resolved(leads), root, c.moved)
		}
	}
	return os.Symlink(text, to)
}
