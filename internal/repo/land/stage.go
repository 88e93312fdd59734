package land

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

// stage writes the new files, and copies of those they replace, into a folder
// of the checkout that ignores itself: only there is a rename sure to stay on one
// file system. Slow and fallible work such as the user's filters happens here,
// before anything has moved.
func (t *transaction) stage(ctx context.Context, j *journal, tree string, files []file) ([]swap, error) {
	stage := filepath.Join(j.Checkout.Dir, j.Stage)
	if err := os.MkdirAll(filepath.Join(stage, "old"), 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(stage, ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return nil, err
	}
	var written []change
	for _, f := range files {
		if f.to != absent {
			written = append(written, f.change)
		}
	}
	draft, err := t.unfiltered(ctx, j.Checkout.Dir)
	if err != nil {
		return nil, err
	}
	if err := draft.Run(ctx, "read-tree", tree); err != nil { // also refuses paths such as .git/config
		return nil, err
	}
	if err := setEntries(ctx, draft, written); err != nil { // a merged file is in no tree
		return nil, err
	}
	paths, err := writeLarge(ctx, draft, filepath.Join(stage, "new"), written)
	if err != nil {
		return nil, err
	}
	filters, err := t.drivers[j.Checkout.Dir].of(ctx, draft, paths)
	if err != nil {
		return nil, err
	}
	smudging, err := t.filtering(ctx, j.Checkout.Dir, smudge, namesOf(filters)...)
	if err != nil {
		return nil, err
	}
	if err := smudging.Stdin(terminated(paths)).
		Run(ctx, "checkout-index", "--prefix="+stage+"/new/", "-z", "--stdin"); err != nil {
		return nil, err
	}

	var removals, writes []swap
	for i, f := range files {
		t.pause()
		s := swap{Path: f.path, Before: f.print, Old: filepath.Join(j.Stage, "old", strconv.Itoa(i))}
		if f.to == absent {
			removals = append(removals, s)
			continue
		}
		s.New = filepath.Join(j.Stage, "new", f.path)
		var err error
		if f.print != "" {
			if err := prepareReplacement(j.Checkout.Dir, s, f); err != nil {
				return nil, err
			}
		}
		s.After, err = fingerprint(j.Checkout.Dir, s.New)
		if err != nil {
			return nil, err
		}
		writes = append(writes, s)
	}
	return append(removals, writes...), nil // a removal may make room for a write
}

// prepareReplacement keeps a copy of the present file, and gives its
// permissions to the new one: a file that was private stays private.
func prepareReplacement(dir string, s swap, f file) error {
	present := filepath.Join(dir, s.Path)
	old := filepath.Join(dir, s.Old)
	next := filepath.Join(dir, s.New)
	info, err := os.Lstat(present)
	if err != nil {
		return err
	}
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := os.Readlink(present)
		if err != nil {
			return err
		}
		return os.Symlink(target, old)
	}
	if err := copyFile(present, old); err != nil || !f.to.regular() {
		return err
	}
	perm := info.Mode().Perm()
	switch f.to.mode {
	case f.found.mode:
	case executableMode:
		perm |= perm & 0o444 >> 2
	default:
		perm &^= 0o111
	}
	if f.found != f.from { // it holds edits of the user's that are nowhere else
		if err := errors.Join(syncFile(old), syncFile(next)); err != nil {
			return err
		}
	}
	return os.Chmod(next, perm)
}

// copyFile makes a new file with the content, permissions and time of another.
func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Chmod(info.Mode().Perm()), out.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func syncFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
