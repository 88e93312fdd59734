package land

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
)

// A swap adds, replaces or removes one working file by a single rename, so no
// file is ever half written. Its paths are relative to the checkout.
type swap struct {
	Path          string
	New, Old      string // in the stage: what goes in ("" for a removal) and what came out
	Before, After string // fingerprints of Path; "" for no file
}

// swapIn performs the journal's swaps. It stops at a file that has changed since the survey.
func (t *transaction) swapIn(j *journal) error {
	root, err := os.OpenRoot(j.Checkout.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, s := range j.Swaps {
		t.pause()
		now, err := fingerprint(root.Name(), s.Path)
		if err != nil || now != s.Before || blockerOf(root.Name(), s.Path) != "" {
			return j.Checkout.conflict("%q changed during the landing; try again", s.Path)
		}
		if s.New == "" {
			err = root.Rename(s.Path, s.Old)
		} else {
			err = renameInto(root, s.New, s.Path)
		}
		if err != nil {
			return err
		}
	}
	t.pause()
	for _, s := range j.Swaps {
		if s.New == "" {
			prune(root, s.Path)
		}
	}
	return nil
}

// swapOut undoes the swaps that happened, and can itself be repeated. A file is
// ours only if it left the stage and still has the fingerprint it had there;
// anything else is the user's doing, and stays.
func (t *transaction) swapOut(j *journal) error {
	root, err := os.OpenRoot(j.Checkout.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	staged := func(name string) bool { return name != "" && exists(filepath.Join(root.Name(), name)) }
	for _, s := range slices.Backward(j.Swaps) {
		t.pause()
		now, err := fingerprint(root.Name(), s.Path)
		switch {
		case err != nil, staged(s.New), now != s.After, blockerOf(root.Name(), s.Path) != "":
		case s.Before == "":
			if err := root.Remove(s.Path); err != nil {
				return err
			}
		case staged(s.Old):
			err := renameInto(root, s.Old, s.Path)
			if err != nil && !errors.Is(err, fs.ErrExist) { // the user has a folder there now
				return err
			}
		}
		if s.Before == "" {
			prune(root, s.Path)
		}
	}
	return nil
}

// renameInto renames a file to target, where there may be no folder yet, or empty ones.
func renameInto(root *os.Root, source, target string) error {
	if err := root.MkdirAll(path.Dir(target), 0o777); err != nil {
		return err
	}
	if info, err := root.Lstat(target); err == nil && info.IsDir() {
		if err := removeFolders(filepath.Join(root.Name(), target)); err != nil {
			return err
		}
	}
	return root.Rename(source, target)
}

// removeFolders removes a tree of folders, and fails if there is a file in it.
func removeFolders(dir string) error {
	items, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, item := range items {
		if item.IsDir() {
			if err := removeFolders(filepath.Join(dir, item.Name())); err != nil {
				return err
			}
		}
	}
	return syscall.Rmdir(dir)
}

// prune removes the empty folders above a path, as git does, but not the one
// that the user's shell is in.
func prune(root *os.Root, name string) {
	if blockerOf(root.Name(), name) != "" {
		return
	}
	here, _ := os.Stat(".")
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		info, err := root.Lstat(dir)
		if err == nil && (os.SameFile(here, info) || syscall.Rmdir(filepath.Join(root.Name(), dir)) != nil) {
			return
		}
	}
}
