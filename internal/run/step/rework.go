package step

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// Trim returns the event that takes files, folders and hunks out of the candidate.
func (p *Performer) Trim(ctx context.Context, state run.State, paths []string, hunks []repo.Hunk) (run.Event, error) {
	base := state.Terms.Base.Tree
	tree, err := p.deps.Repo.Trim(ctx, state.Run, base, state.Candidate.Tree, paths, hunks)
	if err != nil {
		return nil, err
	}
	if tree == base {
		return nil, fault.New(fault.NoChange, "that would drop the whole change, so nothing was dropped").
			ThenDo(fault.VerbReject.On(state.Run))
	}
	candidate, err := p.describe(ctx, state.Terms, workspace.Snapshot{Tree: tree})
	if err != nil {
		return nil, err
	}
	return run.Trimmed{Candidate: *candidate}, p.deps.Repo.ForgetEdits(state.Run)
}

// MergeOnto merges the candidate onto a branch that has moved, and runs no check.
func (p *Performer) MergeOnto(ctx context.Context, state run.State, onto repo.Base) (run.Conflicted, error) {
	if _, err := p.deps.Repo.Import(ctx, onto, state.Terms.View); err != nil {
		return run.Conflicted{}, err
	}
	merged, conflicts, err := p.deps.Repo.Rebase(ctx, state.Run, state.Terms.Base, state.Candidate.Tree, onto)
	if err != nil {
		return run.Conflicted{}, err
	}
	state.Terms.Base = onto
	candidate, err := p.describe(ctx, state.Terms, workspace.Snapshot{Tree: merged})
	if err != nil {
		return run.Conflicted{}, err
	}
	return run.Conflicted{Onto: onto, Candidate: *candidate, Conflicts: p.redactAll(conflicts)}, nil
}
