package step

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// Restore returns the event that makes an earlier version the candidate. The tree is
// described again, since a secret in it may have become known since.
func (p *Performer) Restore(ctx context.Context, state run.State, version run.Version) (run.Restored, error) {
	tree, terms := version.Candidate.Tree, state.Terms
	terms.Base = version.Base
	if err := p.RequireTree(ctx, state, terms.Base, tree); err != nil {
		return run.Restored{}, err
	}
	candidate, err := p.describe(ctx, terms, workspace.Snapshot{Tree: tree})
	if err != nil {
		return run.Restored{}, err
	}
	return run.Restored{Candidate: *candidate}, p.deps.Repo.ForgetEdits(state.Run)
}

// RequireTree refuses a tree of the run that gc has removed.
func (p *Performer) RequireTree(ctx context.Context, state run.State, base repo.Base, tree string) error {
	if !p.deps.Repo.Keeps(state.Run, tree) {
		return fault.New(fault.WrongState,
			"gc has removed tree %s since run %s was rejected", run.Short(tree), state.Run).
			ThenDo(fault.VerbStatus.On(state.Run))
	}
	_, err := p.deps.Repo.Import(ctx, base, state.Terms.View)
	return err
}
