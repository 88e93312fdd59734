package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/git"
)

// Rebase carries the change from base to tree over to onto, and keeps the
// result for run. Where there are conflicts, merged holds git's markers.
func (r *Repo) Rebase(
	ctx context.Context,
	run string,
	base repo.Base,
	tree string,
	onto repo.Base,
) (merged string, conflicts []string, err error) {
	if err := errors.Join(checkRun(run), checkIDs(base.Tree, tree)); err != nil {
		return "", nil, err
	}
	if err := r.fetch(ctx, onto); err != nil {
		return "", nil, err
	}
	return r.merge(ctx, run, base.Tree, tree, onto.Tree)
}

// merge does the merge of Rebase, on trees that are already in the store.
func (r *Repo) merge(ctx context.Context, run, base, tree, onto string) (merged string, conflicts []string, err error) {
	// Commits of our own make base the merge base, even if history was rewritten.
	ancestor, err := writeCommit(ctx, r.store, base, "")
	if err != nil {
		return "", nil, err
	}
	upstream, err := writeCommit(ctx, r.store, onto, ancestor)
	if err != nil {
		return "", nil, err
	}
	candidate, err := writeCommit(ctx, r.store, tree, ancestor)
	if err != nil {
		return "", nil, err
	}
	fields, err := r.store.Fields(
		ctx,
		"merge-tree",
		"--write-tree",
		"-z",
		"--name-only",
		"--no-messages",
		upstream,
		candidate,
	)
	if conflicted := proc.ExitCode(err) == 1 && len(fields) > 1; err != nil && !conflicted {
		return "", nil, err
	}
	if err := r.keep("runs/"+run, fields[0]); err != nil {
		return "", nil, err
	}
	// The run's last snapshot stands on the old base, so Rescue must not offer it.
	return fields[0], union(fields[1:]), r.forgetEdits(run)
}

// writeCommit needs neither the tree nor the parent, if any, to be in reach.
func writeCommit(ctx context.Context, in git.Runner, tree, parent string) (string, error) {
	header := "tree " + tree
	if parent != "" {
		header += "\nparent " + parent
	}
	const format = "%s\nauthor %s 0 +0000\ncommitter %[2]s 0 +0000\n\nThe base of this task\n"
	return writeObject(ctx, in, "commit", fmt.Sprintf(format, header, identity))
}

func writeObject(ctx context.Context, in git.Runner, kind, text string) (string, error) {
	return in.Stdin(strings.NewReader(text)).Line(ctx, "hash-object", "-w", "-t", kind, "--stdin")
}
