package sandbox

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A fingerprint tells whether anything in a folder was written, ignored files
// included. It leaves out .git, which git writes even when asked to read.
type fingerprint map[string]fileState

type fileState struct {
	mode              fs.FileMode
	size              int64
	modified, changed int64
}

func fingerprintOf(root string) fingerprint {
	found := fingerprint{}
	// What cannot be read is missing from the result, and so differs.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		name := cmp.Or(strings.TrimPrefix(path[len(root):], "/"), ".")
		if name == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			found[name] = fileState{mode: info.Mode()}
		} else if err == nil {
			found[name] = fileState{
				mode:     info.Mode(),
				size:     info.Size(),
				modified: info.ModTime().UnixNano(),
				changed:  changed(path).UnixNano(),
			}
		}
		return nil
	})
	return found
}

// differences lists the paths that were added, changed or removed.
func (before fingerprint) differences(after fingerprint) []string {
	all := maps.Clone(before)
	maps.Copy(all, after)
	return slices.DeleteFunc(
		slices.Sorted(maps.Keys(all)),
		func(name string) bool { return before[name] == after[name] },
	)
}
