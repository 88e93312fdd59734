package workspace

import (
	"context"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/git"
)

// fill returns what a checkout of a submodule holds at its pinned commit, less
// the excluded files. It returns "" for one that has to stay empty.
func (d treeConverter) fill(ctx context.Context, tree string, link entry) (string, error) {
	name := d.prefix + link.Path
	declared, err := d.declaredName(ctx, tree, link.Path)
	if err != nil {
		return "", err
	} else if declared == "" {
		d.warn("the nested repository %q is empty for agents and checks, since .gitmodules does not declare it", name)
		return "", nil
	}
	sub, base, err := d.submodule(ctx, declared, link)
	if err != nil {
		return "", err
	} else if sub == nil {
		d.warn(
			"the submodule %q is empty for agents and checks, since its commit %.7s is not on this machine; "+
				"`git submodule update --init --recursive` fetches it",
			name,
			link.ID,
		)
		d.Awaited = append(d.Awaited, filepath.Join(d.root, link.Path, ".git"))
		return "", nil
	}
	if err := sub.fetch(ctx, base); err != nil {
		return "", err
	}
	inner := treeConverter{Repo: sub, shape: &shape{}, rules: d.rules, prefix: name + "/"}
	parts := split{Full: base.Tree}
	err = d.eachEntry(ctx, base.Tree, func(e entry) {
		inner.note(e.Mode+" - "+e.ID, e.Path)
		if withholds(d.rules, inner.prefix+e.Path, e.Mode) {
			parts.Hidden = append(parts.Hidden, e)
		}
	})
	if err != nil {
		return "", err
	}
	if err := inner.concealBase(ctx, &parts); err != nil {
		return "", err
	}
	for _, e := range parts.Hidden {
		inner.Excluded = append(inner.Excluded, inner.prefix+e.Path)
	}
	err = inner.convertBase(ctx, base, &parts)
	d.Excluded, d.Warnings, d.Awaited = union(
		d.Excluded,
		inner.Excluded,
	), union(
		d.Warnings,
		inner.Warnings,
	), union(
		d.Awaited,
		inner.Awaited,
	)
	if err != nil {
		return "", err
	}
	// An empty tree would take the folder away, and so look like a removal.
	names, err := d.store.Fields(ctx, "ls-tree", "-z", "--name-only", parts.Visible)
	if len(names) == 0 {
		return "", err
	}
	return parts.Visible, err
}

// surviving returns the filled submodules that are still folders of visible, and
// the removal of the others.
func (r *Repo) surviving(
	ctx context.Context,
	filled []string,
	visible string,
) (kept []string, removals []entry, err error) {
	if len(filled) == 0 {
		return nil, nil, nil
	}
	kept, err = r.store.Env("GIT_LITERAL_PATHSPECS=1").
		Fields(ctx, append([]string{"ls-tree", "-d", "-z", "--name-only", visible, "--"}, filled...)...)
	for _, dir := range filled {
		if !slices.Contains(kept, dir) {
			removals = append(removals, entry{Path: dir, Mode: modeAbsent})
		}
	}
	return kept, removals, err
}

// declaredName returns the name that tree's .gitmodules gives a folder, or "".
func (r *Repo) declaredName(ctx context.Context, tree, dir string) (string, error) {
	keys, err := r.store.Fields(ctx, "config", "--blob", tree+":.gitmodules", "-z", "--name-only", "--get-regexp",
		`^submodule\..*\.path$`, "^"+regexp.QuoteMeta(dir)+"$")
	if proc.ExitCode(err) > 0 { // no such line, or no file that git can read
		return "", nil
	} else if err != nil {
		return "", err
	}
	return strings.TrimSuffix(strings.TrimPrefix(keys[0], "submodule."), ".path"), nil
}

// submodule finds the user's repository that has a link's commit: the one in
// its folder, or else the main checkout's, which a linked worktree may rely on.
// The result shares our store, and is nil if there is none.
func (r *Repo) submodule(ctx context.Context, name string, link entry) (*Repo, repo.Base, error) {
	if !fs.ValidPath(link.Path) || !fs.ValidPath(name) {
		return nil, repo.Base{}, nil
	}
	root := filepath.Join(r.root, link.Path)
	for _, gitDir := range []string{filepath.Join(root, ".git"), filepath.Join(r.common, "modules", name)} {
		if !has(gitDir, "") {
			continue
		}
		sub := &Repo{host: r.host, root: root, hash: r.hash, dir: r.dir, store: r.store}
		sub.user = git.User(r.host, r.dir).Env("GIT_DIR="+gitDir, "GIT_WORK_TREE="+r.dir)
		base := repo.Base{Commit: link.ID}
		var err error
		sub.common, err = sub.user.Line(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
		if err == nil {
			// Ask the store, which has no remote that git could fetch from.
			base.Tree, err = sub.borrowing().Line(ctx, "rev-parse", "--verify", "--quiet", link.ID+"^{tree}")
		}
		if proc.ExitCode(err) > 0 {
			continue
		} else if err != nil {
			return nil, base, err
		}
		base.Conversion, _, err = sub.settings(ctx)
		return sub, base, err
	}
	return nil, repo.Base{}, nil
}
