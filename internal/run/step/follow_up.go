package step

import (
	"context"

	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// mergeRequest returns the first candidate of a follow-up that resolves a conflict: the pull request merged with
// its base, with git's markers.
func (p *Performer) mergeRequest(ctx context.Context, state run.State) (*run.Candidate, error) {
	terms := state.Terms
	merged, _, err := p.deps.Repo.MergeCommits(ctx, state.Run, terms.FollowUp.Head, terms.Base)
	if err != nil {
		return nil, err
	}
	return p.describe(ctx, terms, workspace.Snapshot{Tree: merged})
}
