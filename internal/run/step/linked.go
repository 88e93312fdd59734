package step

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// linkedFolders returns the folders outside the repository that it depends on, and that a person could allow.
func (p *Performer) linkedFolders(ctx context.Context, terms run.Terms) (needs []check.Need, err error) {
	base, err := p.deps.Repo.List(terms.Base.Tree)
	if err != nil {
		return nil, err
	}
	manifests, err := base.Paths(ctx, toolchain.NamesLinks)
	if err != nil {
		return nil, err
	}
	symlinks, err := base.Symlinks(ctx)
	if err != nil {
		return nil, err
	}
	for _, dir := range toolchain.Links(terms.Root, slices.Concat(manifests, symlinks), terms.View.Dependencies) {
		if need, fit := p.linkedFolder(ctx, terms.Root, dir); fit {
			needs = append(needs, need)
		}
	}
	return needs, ctx.Err()
}

// linkedFolder returns the need for a folder, and reports whether a person could allow it.
func (p *Performer) linkedFolder(ctx context.Context, root, dir string) (need check.Need, fit bool) {
	need = check.Need{Kind: check.LinkedFolder, Name: dir, Digest: proc.Resolved(dir)}
	if !p.mayLink(root, need.Name) || !p.mayLink(root, need.Digest) {
		return need, false
	}
	_, err := p.readLinked(ctx, need)
	return need, err == nil
}

// siblingFolders returns the folders beside the repository that hold one of the paths and that a person could allow.
// It leaves out those that overlap a linked folder in known. Code reaches them by a plain relative path.
func (p *Performer) siblingFolders(
	ctx context.Context,
	root string,
	paths []string,
	known []check.Need,
) (needs []check.Need) {
	parent, seen := filepath.Dir(root), check.Names(known, check.LinkedFolder)
	for _, path := range paths {
		way, err := filepath.Rel(parent, path)
		first, _, _ := strings.Cut(way, "/")
		dir := filepath.Join(parent, first)
		overlaps := func(other string) bool { return proc.Within(other, dir) || proc.Within(dir, other) }
		if err != nil || !filepath.IsLocal(way) || slices.ContainsFunc(seen, overlaps) {
			continue
		}
		seen = append(seen, dir)
		if need, fit := p.linkedFolder(ctx, root, dir); fit {
			needs = append(needs, need)
		}
	}
	return needs
}

// outsidePaths returns the paths outside the repository that the failures named.
func outsidePaths(results []check.Result) (paths []string) {
	for _, result := range results {
		for _, hint := range result.Withheld {
			if hint.Kind == check.OutsidePath {
				paths = append(paths, hint.Subject)
			}
		}
	}
	return paths
}

// mayLink reports whether a folder is in a place where people keep code. That rules out whatever holds the
// repository or the home folder, and the folders in which programs keep their settings and logins.
func (p *Performer) mayLink(root, dir string) bool {
	home := proc.Resolved(p.deps.Paths.Home)
	overlaps := func(other string) bool {
		other = proc.Resolved(other)
		return proc.Within(other, dir) || proc.Within(dir, other)
	}
	private := append(
		ownFolders(p.deps.Paths),
		root,
		filepath.Join(home, "Library"),
		"/etc",
		"/proc",
		"/sys",
		"/dev",
		"/run",
	)
	if proc.Within(dir, home) || slices.ContainsFunc(private, overlaps) {
		return false
	}
	way, err := filepath.Rel(root, dir)
	for part := range strings.SplitSeq(way, "/") {
		if part != ".." && (strings.HasPrefix(part, ".") || exclude.New(nil).Guards(part)) {
			return false
		}
	}
	return err == nil
}

// readLinked looks through a linked folder, under its own rules of exclusion.
func (p *Performer) readLinked(ctx context.Context, need check.Need) (workspace.Linked, error) {
	if proc.Resolved(need.Name) != need.Digest {
		return workspace.Linked{}, fmt.Errorf("it no longer leads to %s", need.Digest)
	}
	own, err := config.LoadRepo(p.deps.Paths, need.Digest)
	if err != nil {
		return workspace.Linked{}, err
	}
	return workspace.ReadLinked(ctx, need.Digest, own.Ignore)
}

// withLinked adds the allowed linked folders to a sandbox. Their secrets are looked for anew each time.
func (p *Performer) withLinked(ctx context.Context, terms run.Terms, spec sandbox.Spec) (sandbox.Spec, error) {
	for _, need := range check.OfKind(terms.Allowed, check.LinkedFolder) {
		linked, err := p.readLinked(ctx, need)
		if ctx.Err() != nil {
			return spec, ctx.Err()
		} else if err != nil {
			return spec, fault.New(fault.CheckEnvironment, "the linked folder %s cannot be shown: %v", need.Name, err).
				ThenDo(fault.VerbResume.On(""))
		}
		spec.Mounts = append(slices.Clip(spec.Mounts),
			sandbox.Mount{Source: need.Digest, Target: need.Name, NoSockets: true})
		spec.Hide = slices.Concat(spec.Hide, linked.Hidden)
	}
	return spec, nil
}
