package workspace

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/git"
)

// A Filter turns the full trees of one run into the trees that other machines
// get, which lack the excluded files, and back. It is for one goroutine.
type Filter struct {
	repo     *Repo
	run      string
	rules    exclude.Rules
	base     split             // Visible is only Full less Hidden, with the stand-ins
	filtered map[string]string // by full tree
	full     map[string]string // by filtered tree
}

// Filter refuses a base whose checkout needs more than its tree, since only the tree travels.
func (r *Repo) Filter(ctx context.Context, run string, base repo.Base, view repo.View) (*Filter, error) {
	if err := checkRun(run); err != nil {
		return nil, err
	}
	found, err := r.survey(ctx, base, view)
	if err != nil {
		return nil, err
	}
	var obstacle string
	switch {
	case r.hash != "sha1":
		obstacle = "names its objects by " + r.hash
	case len(found.Base.Filled) > 0:
		obstacle = "has the submodule " + summarize(found.Base.Filled)
	case len(found.Shape.Pointers) > 0:
		obstacle = "keeps files in Git LFS"
	case len(found.Shape.Missing) > 0:
		obstacle = "is a partial clone without " + summarize(found.Shape.Missing)
	}
	if obstacle != "" {
		return nil, fault.New(fault.UnsupportedCapability,
			"this repository %s, which cannot travel to a worker", obstacle).
			Then("run it on this machine, with `engine: embedded`")
	}
	rules := exclude.New(view.Rules)
	parts := split{Full: base.Tree, Visible: found.Base.Visible, Hidden: found.Base.Hidden}
	if !found.Shape.bare() || found.Shape.Outward {
		parts.Visible, err = treeConverter{Repo: r, rules: rules}.conceal(ctx, parts.Full, parts.Hidden, parts.Hidden)
		if err != nil {
			return nil, err
		}
	}
	return &Filter{repo: r, run: run, rules: rules, base: parts,
		filtered: map[string]string{parts.Full: parts.Visible}, full: map[string]string{parts.Visible: parts.Full}}, nil
}

// Export returns a full tree less its excluded files. The result is in the repository's Store.
func (f *Filter) Export(ctx context.Context, full string) (string, error) {
	if known, ok := f.filtered[full]; ok {
		return known, nil
	}
	if err := checkIDs(full); err != nil {
		return "", err
	}
	hidden, _, err := f.repo.hiddenIn(ctx, full, f.base, f.rules)
	if err != nil {
		return "", err
	}
	filtered, err := f.converter().conceal(ctx, full, hidden, f.base.Hidden)
	if err == nil {
		f.filtered[full] = filtered
	}
	return filtered, err
}

// Import takes a worker's tree from the git folder at from, and returns it with
// the base's excluded files, kept for the run. It refuses a tree that writes an
// excluded path or a name of git's own, or puts something in an excluded file's way.
func (f *Filter) Import(ctx context.Context, from, filtered string) (string, error) {
	if known, ok := f.full[filtered]; ok {
		return known, nil
	}
	r := f.repo
	if err := checkIDs(filtered); err != nil {
		return "", err
	}
	if err := git.Private(r.host, from).CopyTrees(ctx, r.Store(), filtered, "^"+f.base.Visible); err != nil {
		return "", err
	}
	var removed, set []entry
	var barred []string
	err := eachDifference(ctx, r.store, func(d difference) {
		switch {
		case d.Mode == modeAbsent:
			removed = append(removed, d.entry)
		case f.rejects(d):
			barred = append(barred, d.Path)
		default:
			set = append(set, d.entry)
		}
	}, "diff-tree", "-r", "-z", f.base.Visible, filtered)
	if err != nil {
		return "", err
	}
	refuse := func(what string) error {
		return fault.New(fault.UnsafePath, "the worker's tree %.12s %s", filtered, what).
			ThenDo(fault.VerbReject.On(f.run))
	}
	if len(barred) > 0 {
		return "", refuse("writes " + summarize(barred) + ", which no agent may")
	}
	full, err := r.edit(ctx, f.base.Full, slices.Concat(removed, set)) // a folder may take a file's place
	if err != nil {
		return "", err
	}
	full, barred, err = f.converter().restoreCredentials(ctx, f.base.Full, full, f.base.Hidden)
	if err != nil {
		return "", err
	} else if len(barred) > 0 {
		return "", refuse("removes or moves a credential in " + summarize(barred))
	}
	// What the worker checked must be what the person sees. A name given twice would pass the diff.
	if again, err := f.Export(ctx, full); err != nil {
		return "", err
	} else if again != filtered {
		return "", refuse("is not as git writes a tree")
	}
	if err := r.keep("runs/"+f.run, full); err != nil {
		return "", err
	}
	f.full[filtered] = full
	return full, nil
}

func (f *Filter) converter() treeConverter { return treeConverter{Repo: f.repo, rules: f.rules} }

func (f *Filter) rejects(d difference) bool {
	e := d.entry
	if d.before.Mode != modeAbsent && f.rules.Scrubs(e.Path) { // the worker was given this file
		return false
	}
	return !fs.ValidPath(e.Path) || slices.ContainsFunc(strings.Split(e.Path, "/"), reserved) ||
		f.rules.Excludes(e.Path, e.Mode == modeGitlink) ||
		slices.ContainsFunc(
			f.base.Hidden,
			func(hidden entry) bool { return under(e.Path, hidden.Path) || under(hidden.Path, e.Path) },
		)
}

// OpenReceived opens a repository on a worker, which has no checkout and gets its trees from
// Receive. Root is an empty folder of ours, and the path of the copies in a sandbox.
func OpenReceived(ctx context.Context, host proc.Env, root, stateDir string) (*Repo, error) {
	if err := privatefs.Dir(root); err != nil {
		return nil, err
	}
	r, err := OpenFolder(ctx, host, root, stateDir)
	if err == nil && !has(filepath.Join(r.common, "HEAD"), "") {
		_, err = r.createGitDir(ctx)
	}
	return r, err
}

// Received reports whether dir, one of Folders, is that of an OpenReceived root in parent.
func Received(dir, parent string) bool {
	return slices.ContainsFunc(
		children(parent),
		func(root string) bool { return filepath.Base(dir) == folderName(root) },
	)
}

// Receive copies a run's filtered base and trees from the git folder at from, and keeps them.
func (r *Repo) Receive(ctx context.Context, run, from, base string, trees ...string) error {
	if err := errors.Join(checkRun(run), checkIDs(base), checkIDs(trees...), r.create()); err != nil {
		return err
	}
	refs := filepath.Join(r.Store(), "refs")
	trees = slices.DeleteFunc(
		slices.Clone(trees),
		func(tree string) bool { return tree == base || has(filepath.Join(refs, "runs", run), tree) },
	)
	wanted := append([]string{base}, trees...)
	if has(filepath.Join(refs, "bases"), base) {
		if len(trees) == 0 {
			return nil
		}
		wanted[0] = "^" + base
	}
	if err := git.Private(r.host, from).CopyTrees(ctx, r.Store(), wanted...); err != nil {
		return err
	}
	err := r.keep("bases", base)
	for _, tree := range trees {
		err = errors.Join(err, r.keep("runs/"+run, tree))
	}
	return err
}
