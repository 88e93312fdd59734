package land

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/repo/git"
)

// A file is a change, together with what the checkout holds at its path.
type file struct {
	change
	found entry  // as git would record it; absent for a folder
	print string // the fingerprint from before found was computed
	// filter is set if found is neither side until the filter is allowed for.
	filter string
	opaque bool // the filter changes the form of the file, so that it cannot be merged
}

// survey looks at the working file of each change, and leaves out those that
// already are as the change wants them.
func (t *transaction) survey(ctx context.Context, c checkout, from, to string, changes []change) ([]file, error) {
	files := make([]file, len(changes))
	leaving := map[string]string{}
	for _, change := range changes {
		if change.to == absent {
			leaving[strings.ToLower(change.path)] = change.path
		}
	}
	for i, change := range changes {
		if change.from.mode == submoduleMode || change.to.mode == submoduleMode {
			return nil, c.conflict(
				"the submodule %q would change; land on a branch that is not checked out",
				change.path,
			)
		}
		files[i].change = change
		if old, ok := leaving[strings.ToLower(change.path)]; ok && change.from == absent &&
			c.sameFile(old, change.path) {
			continue // a rename in case only, on a file system that ignores case
		}
		var err error
		files[i].print, err = fingerprint(c.Dir, change.path)
		if err != nil {
			return nil, c.conflict("%q cannot be compared: %w", change.path, err)
		}
	}

	// How git records a file depends on its present entry: for core.fileMode,
	// core.symlinks and line endings. So each question starts from its own tree.
	draft, err := t.unfiltered(ctx, c.Dir)
	if err != nil {
		return nil, err
	}
	asOld, err := record(ctx, draft, from, files)
	if err != nil {
		return nil, err
	}
	for i, f := range files {
		if f.print != "" {
			files[i].found = asOld[f.path].entry
		}
	}
	if err := t.matchBytes(ctx, c, files); err != nil {
		return nil, err
	}
	if err := t.matchFiltered(ctx, c, files); err != nil {
		return nil, err
	}
	differing := slices.DeleteFunc(slices.Clone(files), func(f file) bool { return f.found == f.from })
	asNew, err := record(ctx, draft, to, differing)
	return slices.DeleteFunc(files, func(f file) bool {
		return f.found == f.to || f.found != f.from && f.print != "" && f.to != absent && asNew[f.path].entry == f.to
	}), err
}

// record returns the index of tree with those of the working files that exist added to it.
func record(ctx context.Context, draft git.Runner, tree string, files []file) (map[string]indexEntry, error) {
	var paths []string
	for _, f := range files {
		if f.print != "" {
			paths = append(paths, f.path)
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	if err := draft.Run(ctx, "read-tree", tree); err != nil {
		return nil, err
	}
	if err := draft.Stdin(terminated(paths)).
		Run(ctx, "update-index", "--add", "--replace", "-z", "--stdin"); err != nil {
		return nil, err
	}
	return listIndex(ctx, draft)
}

// checkRoom refuses when something of the user's is where a new file or its
// folder must go. It does not ask whether git ignores that thing.
func (c checkout) checkRoom(files []file) error {
	leaving := map[string]bool{}
	for _, f := range files {
		leaving[f.path] = f.to == absent
	}
	for _, f := range files {
		if f.to == absent || f.print != "" {
			continue
		}
		if blocker := blockerOf(c.Dir, f.path); blocker != "" {
			if !leaving[blocker] {
				return c.conflict("your %q is where the folder of %q must go; move it away", blocker, f.path)
			}
			continue
		}
		top := filepath.Join(c.Dir, f.path)
		if info, err := os.Lstat(top); err != nil || !info.IsDir() {
			continue
		}
		err := filepath.WalkDir(top, func(name string, item fs.DirEntry, err error) error {
			if inside := f.path + name[len(top):]; err == nil && !item.IsDir() && !leaving[inside] {
				return c.conflict("your %q is in a folder that becomes a file; move it away", inside)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// overwrite explains why the working file, which is not the change's old one, cannot be replaced.
func (c checkout) overwrite(f file) error {
	switch {
	case f.from == absent:
		return c.conflict(
			"the change adds %q, where you have an untracked, ignored or newer file; move it away",
			f.path,
		)
	case f.found == absent:
		return c.conflict(
			"the change edits %q, which is missing; restore it, or add it to your sparse checkout",
			f.path,
		)
	case f.filter != "":
		return c.conflict(
			"the change would overwrite your edits to %q, which your git filter %q may hide from git status; "+
				"commit them or set them aside",
			f.path,
			f.filter,
		)
	default:
		return c.conflict("the change would overwrite your edits to %q; commit them or set them aside", f.path)
	}
}

func (c checkout) sameFile(a, b string) bool {
	infoA, errA := os.Lstat(filepath.Join(c.Dir, a))
	infoB, errB := os.Lstat(filepath.Join(c.Dir, b))
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// blockerOf returns the file or symlink that stands in place of a folder above path, or "".
func blockerOf(dir, path string) string {
	for parent := range parents(path) {
		if info, err := os.Lstat(filepath.Join(dir, parent)); err == nil && !info.IsDir() {
			return parent
		}
	}
	return ""
}

// fingerprint identifies the permissions and raw content at path. It is "" for
// nothing, for a folder, and for whatever lies beyond a symlink.
func fingerprint(dir, path string) (string, error) {
	if blockerOf(dir, path) != "" {
		return "", nil
	}
	name := filepath.Join(dir, path)
	info, err := os.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && info.IsDir():
		return "", nil
	case err != nil:
		return "", err
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(name)
		return "-> " + target, err
	case !info.Mode().IsRegular():
		return "", errors.New("not a regular file")
	}
	content, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer content.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, content)
	return fmt.Sprintf("%v %x", info.Mode(), hash.Sum(nil)), err
}
