package workspace

import (
	"context"
	"path/filepath"

	"github.com/landrail/landrail/internal/repo"
)

// Keeps reports whether the store still has a tree that was saved for run.
func (r *Repo) Keeps(run, tree string) bool {
	return checkIDs(tree) == nil && has(filepath.Join(r.Store(), "refs", "runs", run), tree)
}

// ForgetEdits keeps Rescue from offering the run's last snapshot, once another tree has taken its place.
func (r *Repo) ForgetEdits(run string) error { return r.forgetEdits(run) }

// Head is the commit and the branch that the user's checkout is on.
func (r *Repo) Head(ctx context.Context) (repo.Base, error) { return r.resolve(ctx, "HEAD") }

// HasTrees reports whether the store has any tree that was saved for run.
func (i *Idle) HasTrees(run string) bool {
	return has(filepath.Join(i.repo.Store(), "refs", "runs"), run)
}
