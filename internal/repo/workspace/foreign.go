package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
)

// foreignCheckouts tells which folders of the user's checkout are Mercurial or
// Subversion checkouts of their own, and looks at each folder only once.
type foreignCheckouts struct {
	root  string
	known map[string]bool
}

func (r *Repo) foreignCheckouts() foreignCheckouts {
	return foreignCheckouts{root: r.root, known: map[string]bool{}}
}

// hold reports whether the slash path name lies in one of them.
func (f foreignCheckouts) hold(name string) bool {
	for dir := range parents(name) {
		foreign, looked := f.known[dir]
		if !looked {
			foreign = isForeignCheckout(filepath.Join(f.root, dir))
			f.known[dir] = foreign
		}
		if foreign {
			return true
		}
	}
	return false
}

func isForeignCheckout(dir string) bool {
	return slices.ContainsFunc(exclude.CheckoutMarks, func(mark string) bool { return has(dir, mark) })
}

// committedCheckouts returns the Mercurial and Subversion checkouts that were
// committed along with their own records, given a tree's excluded files.
func committedCheckouts(hidden []entry) (folders []string) {
	for _, e := range hidden {
		for _, mark := range exclude.CheckoutMarks {
			if dir, _, found := strings.Cut(e.Path, "/"+mark+"/"); found {
				folders = append(folders, dir)
			}
		}
	}
	return union(folders)
}

// hideFolders adds all that tree has in the folders to its hidden files.
func (r *Repo) hideFolders(ctx context.Context, tree string, folders []string, hidden []entry) ([]entry, error) {
	err := r.store.Each(ctx, func(line string) {
		header, name, _ := strings.Cut(line, "\t")
		if slices.ContainsFunc(folders, func(dir string) bool { return under(dir, name) }) {
			fields := strings.Fields(header) // mode type id
			hidden = append(hidden, entry{Path: name, Mode: fields[0], ID: fields[2]})
		}
	}, "ls-tree", "-r", "-z", tree)
	slices.SortFunc(hidden, func(a, b entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(hidden), err
}
