package workspace

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/exclude"
)

// Created lists the files in written that the clean checkout lacks and git would not ignore.
// written holds a check's writes to that checkout. It also returns the checkout's files.
func (s *Slot) Created(written string) (names []string, checkout fs.FS) {
	var sorted Setup
	// A folder that the check made unreadable only shortens the list.
	_ = s.sortOutputs(&sorted, written, "", []ignoreFile{{prefix: "", list: exclude.Parse(s.ignores)}}, false)
	names = slices.DeleteFunc(sorted.Discarded, func(name string) bool {
		_, err := os.Lstat(filepath.Join(s.clean.dir, name))
		return err == nil
	})
	return names, os.DirFS(s.clean.dir)
}

// EachNewFile streams the content of the named files, of those that tree has and base lacks.
func (r *Repo) EachNewFile(
	ctx context.Context,
	base, tree string,
	names []string,
	visit func(name string, content io.Reader) error,
) error {
	if err := checkIDs(base, tree); err != nil || len(names) == 0 {
		return err
	}
	names = union(names)
	var files []entry
	err := eachDifference(ctx, r.store, func(d difference) {
		if _, named := slices.BinarySearch(names, d.Path); named && d.Mode != modeGitlink {
			files = append(files, d.entry)
		}
	}, "diff-tree", "-r", "--raw", "-z", "--no-renames", "--diff-filter=A", base, tree)
	if err != nil {
		return err
	}
	return eachBlob(
		ctx,
		r.store,
		files,
		func(e entry, _ int64, content io.Reader) error { return visit(e.Path, content) },
	)
}

// LeaveOut returns tree less the files at paths, and keeps it for the run.
func (r *Repo) LeaveOut(ctx context.Context, run, tree string, paths []string) (string, error) {
	smaller, err := r.Without(ctx, tree, paths)
	if err != nil {
		return "", err
	}
	return smaller, r.keep("runs/"+run, smaller)
}
