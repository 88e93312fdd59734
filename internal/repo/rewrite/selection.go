package rewrite

import (
	"context"
	"errors"

	"github.com/landrail/landrail/internal/base/proc"
)

// writeTrees writes the trees of as many commits as the limits allow, and returns their ids by commit.
func (w *rewriter) writeTrees(ctx context.Context, commits commitList, tips map[string]tip) (map[string]string, error) {
	trunk := tips[w.Refs.trunk()].commit
	mergeBase, checkout, err := w.mergeBase(ctx, commits, trunk)
	if err != nil {
		return nil, err
	}
	filter := newTreeFilter(w, checkout)
	essential := []string{w.Commit, mergeBase, trunk, tips[w.Refs.Upstream].commit}
	essential = append(essential, commits.byID[w.Commit].parents...)

	// Every tree is scanned before any is written, since a later one may show that a file is a secret.
	var chosen []*commit
	tried := map[string]bool{}
	for i, id := range append(essential, byUsefulness(commits, tips, w.Limits.Trees/8)...) {
		spent := len(chosen) >= w.Limits.Trees || filter.bytesRead >= w.Limits.TreeBytes
		if spent && i >= len(essential) && !w.OldContent {
			break
		}
		found := commits.byID[id]
		if found == nil || tried[id] {
			continue
		}
		tried[id] = true
		if err := filter.scan(filter.root, entryOf(modeFolder, found.tree)); err == nil {
			chosen = append(chosen, found)
		} else if !errors.Is(err, errMissing) && !errors.Is(err, errMalformedTree) {
			return nil, err
		}
	}
	trees := map[string]string{}
	for _, found := range chosen {
		shown, err := filter.show(ctx, filter.root, entryOf(modeFolder, found.tree))
		if err != nil {
			return nil, err
		}
		if trees[found.id] = shown.id(); shown == (entry{}) {
			trees[found.id] = w.pack.add(treeObject, "")
		}
	}
	return trees, nil
}

// byUsefulness orders the commits by how likely a command is to want their files: a number of the base's
// nearest ancestors, then as many commits that refs name, and then all of them.
func byUsefulness(commits commitList, tips map[string]tip, few int) []string {
	named := map[string]bool{}
	for _, tip := range tips {
		named[tip.commit] = true
	}
	var first, all []string
	for i, found := range commits.inOrder {
		if i < few || named[found.id] && len(first) < 2*few {
			first = append(first, found.id)
		}
		all = append(all, found.id)
	}
	return append(first, all...)
}

// mergeBase returns the commit at which the base left trunk, and its files. They are zero if there is none.
func (w *rewriter) mergeBase(ctx context.Context, commits commitList, trunk string) (string, Checkout, error) {
	id := trunk
	if trunk != "" && trunk != w.Commit {
		var err error
		if id, err = w.Git.Line(ctx, "merge-base", w.Commit, trunk); err != nil && proc.ExitCode(err) != 1 {
			return "", Checkout{}, err
		}
	}
	found := commits.byID[id]
	if found == nil || found.tree == w.Base.Stored {
		return id, Checkout{}, nil
	}
	shown, err := w.Show(ctx, id, found.tree)
	if err != nil || shown == "" {
		return id, Checkout{}, err
	}
	return id, Checkout{Stored: found.tree, Shown: shown}, nil
}
