package workspace

import (
	"context"

	"github.com/landrail/landrail/internal/repo"
)

// MergeCommits merges two commits of the user's repository in the store, where none of their merge drivers runs,
// and keeps the result for run. Where there are conflicts, merged holds git's markers.
func (r *Repo) MergeCommits(
	ctx context.Context,
	run string,
	head, onto repo.Base,
) (merged string, conflicts []string, err error) {
	ancestor, err := r.Fork(ctx, onto, head)
	if err != nil {
		return "", nil, err
	}
	for _, commit := range []repo.Base{ancestor, head} {
		if err := r.fetch(ctx, commit); err != nil {
			return "", nil, err
		}
	}
	return r.Rebase(ctx, run, ancestor, head.Tree, onto)
}
