package land

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// A checkout is one worktree of the repository. The zero value is none.
type checkout struct {
	Dir, GitDir string
}

// operations are the files that git keeps while it is in the middle of something.
var operations = []struct{ file, name string }{
	{"rebase-merge", "a rebase"}, {"rebase-apply", "a rebase or git am"}, {"MERGE_HEAD", "a merge"},
	{"CHERRY_PICK_HEAD", "a cherry-pick"}, {"REVERT_HEAD", "a revert"}, {"sequencer", "a cherry-pick or revert"},
	{"BISECT_START", "a bisect"},
}

// branchClaims name the branches that a detached checkout will return to or rewrite.
var branchClaims = []string{
	"rebase-merge/head-name",
	"rebase-apply/head-name",
	"rebase-merge/update-refs",
	"BISECT_START",
}

func (r *Repo) checkoutAt(ctx context.Context, dir string) (checkout, error) {
	gitDir, err := r.git(dir).Line(ctx, "rev-parse", "--absolute-git-dir")
	return checkout{Dir: dir, GitDir: gitDir}, err
}

// checkoutOf finds where branch is checked out, and refuses if git is at work on it.
func (t *transaction) checkoutOf(ctx context.Context, branch string) (checkout, error) {
	fields, err := t.git(t.root).Fields(ctx, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		return checkout{}, err
	}
	var found checkout
	var dir string
	for _, field := range fields {
		if path, ok := strings.CutPrefix(field, "worktree "); ok {
			dir = path
		}
		onBranch := field == "branch "+heads+branch
		if !onBranch && field != "detached" {
			continue
		}
		c, err := t.listedCheckout(ctx, dir)
		switch {
		case ctx.Err() != nil:
			return checkout{}, ctx.Err()
		case err != nil && onBranch:
			return checkout{}, fault.New(fault.CheckoutConflict,
				"branch %q is checked out at %s, which cannot be used: %w", branch, dir, err).
				Then("git worktree list")
		case err != nil, !onBranch && !c.claims(branch):
			continue
		case found != checkout{}:
			return checkout{}, c.conflict("branch %q is also checked out at %s", branch, found.Dir)
		}
		if err := c.checkIdle(); err != nil {
			return checkout{}, err
		}
		found = c
	}
	return found, nil
}

// listedCheckout resolves a path from git's list, which gives the git folder in
// place of the main worktree where the two are apart, as in a submodule.
func (t *transaction) listedCheckout(ctx context.Context, dir string) (checkout, error) {
	if dir != t.common {
		c, err := t.checkoutAt(ctx, dir)
		if !exists(filepath.Join(dir, ".git")) || err == nil && !proc.Within(t.common, c.GitDir) {
			return checkout{}, errors.New("the folder is gone, or is no longer this repository's")
		}
		return c, err
	}
	if own, err := t.checkoutAt(ctx, t.root); err != nil || own.GitDir == t.common {
		return own, err
	}
	top, err := t.git(dir).Line(ctx, "rev-parse", "--show-toplevel")
	return checkout{Dir: top, GitDir: t.common}, err
}

func (c checkout) claims(branch string) bool {
	return slices.ContainsFunc(branchClaims, func(file string) bool {
		data, _ := os.ReadFile(c.gitPath(file)) // mostly absent
		lines := strings.Split(string(data), "\n")
		return slices.Contains(lines, heads+branch) || slices.Contains(lines, branch)
	})
}

func (c checkout) checkIdle() error {
	for _, operation := range operations {
		if exists(c.gitPath(operation.file)) {
			return c.conflict("%s is in progress; finish or abort it", operation.name)
		}
	}
	return nil
}

// head returns the checkout's ref and commit; either may be "".
func (r *Repo) head(ctx context.Context, c checkout) (ref, commit string, err error) {
	if ref, err = r.git(c.Dir).Line(ctx, "symbolic-ref", "-q", "HEAD"); unlessAbsent(err) != nil {
		return "", "", err
	}
	commit, err = r.git(c.Dir).Line(ctx, "rev-parse", "-q", "--verify", "HEAD")
	return ref, commit, unlessAbsent(err)
}

func (c checkout) gitPath(name string) string { return filepath.Join(c.GitDir, name) }

func (c checkout) conflict(format string, args ...any) error {
	return fault.New(fault.CheckoutConflict,
		"nothing landed: in the checkout at %s, "+format, append([]any{c.Dir}, args...)...).
		Then("git -C %s status --ignored", shellescape.Quote(c.Dir))
}
