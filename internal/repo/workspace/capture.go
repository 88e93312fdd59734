package workspace

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/git"
)

// Capture returns head with the user's uncommitted files in its tree. Those
// that view excludes are never read, and stay as head has them. So do those
// with a filter, which the checkout may hold decrypted. A settings file that
// head has is taken even if its name is excluded, since it is shown without credentials.
func (r *Repo) Capture(ctx context.Context, head repo.Base, view repo.View) (repo.Base, error) {
	var err error
	if head.Plain {
		if head, err = r.createGitDir(ctx); err != nil {
			return repo.Base{}, err
		}
	}
	surveyed, err := r.freshSurvey(ctx, head, view)
	if err != nil {
		return repo.Base{}, err
	}
	view.Dependencies = surveyed.Dependencies // a folder with tracked files is none
	present, gone, err := r.uncommittedFiles(ctx, view, func(name string) bool {
		return !head.Plain && r.store.Run(ctx, "cat-file", "-e", head.Tree+":"+name) == nil
	})
	if err != nil {
		return repo.Base{}, err
	}
	d := treeConverter{Repo: r, shape: &surveyed.Shape}
	if !head.Plain {
		var filtered []string
		if present, filtered, err = d.splitFiltered(ctx, present); err != nil {
			return repo.Base{}, err
		} else if len(filtered) > 0 {
			head.Filtered = summarize(filtered)
		}
	}
	entries := make([]entry, len(gone))
	for i, name := range gone {
		entries[i] = entry{Path: name, Mode: modeAbsent}
	}
	stored, err := r.storeFiles(ctx, present)
	if err != nil {
		return repo.Base{}, err
	}
	tree, err := d.record(ctx, head.Tree, append(entries, stored...))
	if err != nil {
		return repo.Base{}, err
	}
	head.Tree, head.Dirty = tree, head.Plain || tree != head.Tree
	return head, r.keep("bases", tree)
}

// splitFiltered sets apart the files to which the checkout's attributes, or the
// base's, give a filter. LFS is the exception, since it hides nothing.
func (d treeConverter) splitFiltered(ctx context.Context, names []string) (plain, filtered []string, err error) {
	var files []entry
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(d.root, name)); err != nil || info.Mode().IsRegular() {
			files = append(files, entry{Path: name})
		}
	}
	if len(files) == 0 {
		return names, nil, nil
	}
	hidden := map[string]bool{}
	note := func(name, filter string) {
		if !slices.Contains([]string{"", "unspecified", "unset", "lfs"}, filter) {
			hidden[name] = true
		}
	}
	fields, err := d.user.Stdin(git.Terminated(paths(files), "\x00")).
		Fields(ctx, "check-attr", "-z", "--stdin", "filter")
	if err != nil {
		return nil, nil, err
	}
	for answer := range slices.Chunk(fields, 3) {
		note(answer[0], answer[2])
	}
	if d.Outward {
		_, err = d.convert(ctx, files, func(c converter, files []entry) ([]entry, error) {
			return nil, c.eachTreatment(ctx, files, func(e entry, t treatment) { note(e.Path, t.filter) })
		})
	}
	return slices.DeleteFunc(
			names,
			func(name string) bool { return hidden[name] },
		), slices.Sorted(
			maps.Keys(hidden),
		), err
}

// Uncommitted lists the user's changed and untracked files, and their deleted
// ones, less excluded paths, dependency folders and nested repositories. A
// submodule that is at another commit counts as a changed file.
func (r *Repo) Uncommitted(ctx context.Context, view repo.View) (present, gone []string, err error) {
	return r.uncommittedFiles(ctx, view, func(string) bool { return false })
}

// uncommittedFiles is Uncommitted, with the excluded settings files for which committed is true.
func (r *Repo) uncommittedFiles(
	ctx context.Context,
	view repo.View,
	committed func(name string) bool,
) (present, gone []string, err error) {
	rules, foreign := exclude.New(view.Rules), r.foreignCheckouts()
	err = r.uncommitted(ctx, func(name string) {
		excluded := rules.Excludes(name, false) && (!rules.Scrubs(name) || !committed(name))
		if strings.HasSuffix(name, "/") || excluded || foreign.hold(name) ||
			slices.ContainsFunc(view.Dependencies, func(dir string) bool { return under(path.Clean(dir), name) }) {
			return
		}
		switch info, err := os.Lstat(filepath.Join(r.root, name)); {
		case errors.Is(err, fs.ErrPermission): // unknown, so it stays as committed
		case err != nil, !realParents(r.root, name), info.IsDir() && !has(filepath.Join(r.root, name), ".git"):
			gone = append(gone, name)
		case info.IsDir(), info.Mode().IsRegular(), info.Mode().Type() == fs.ModeSymlink:
			present = append(present, name)
		}
	})
	return union(present), gone, err
}

// storeFiles copies files of the user's checkout into the store.
func (r *Repo) storeFiles(ctx context.Context, names []string) (entries []entry, err error) {
	if len(names) == 0 {
		return nil, nil
	}
	err = r.inScratch(func(temp string) error {
		in := r.store.In(r.root).
			Env("GIT_WORK_TREE="+r.root, "GIT_INDEX_FILE="+filepath.Join(temp, "index")).
			Config("core.bare=false")
		entries, err = addFiles(ctx, in, names)
		return err
	})
	return entries, err
}
