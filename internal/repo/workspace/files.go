package workspace

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/landrail/landrail/internal/base/privatefs"
)

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// parents yields the folders above a slash path, outermost first.
func parents(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(name) {
			if name[i] == '/' && !yield(name[:i]) {
				return
			}
		}
	}
}

// under reports whether the slash path name is dir or lies below it.
func under(dir, name string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == '/')
}

// realParents reports whether name is reached from root through no symlink.
func realParents(root, name string) bool {
	for parent := range parents(name) {
		if !isFolder(filepath.Join(root, parent)) {
			return false
		}
	}
	return true
}

func isFolder(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.IsDir()
}

// removeBelow deletes names from root, and never follows a symlink to do it.
func removeBelow(root string, names []string) error {
	for _, name := range names {
		if !realParents(root, name) {
			continue
		}
		if err := privatefs.RemoveAll(filepath.Join(root, name)); err != nil {
			return err
		}
	}
	return nil
}

// makeFolderBelow creates name in root and returns the folders that were new.
// It reports false where a file or symlink is in the way.
func makeFolderBelow(root, name string) (made []string, ok bool, err error) {
	for dir := range parents(name + "/") {
		switch err := os.Mkdir(filepath.Join(root, dir), 0o755); {
		case err == nil:
			made = append(made, dir)
		case !errors.Is(err, fs.ErrExist):
			return made, false, err
		case !isFolder(filepath.Join(root, dir)):
			return made, false, nil
		}
	}
	return made, true, nil
}

// union returns the names of all lists, sorted, each once.
func union(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
