package step

import (
	"context"

	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// Merge carries the accepted change over to onto and describes the result. It runs no check.
func (p *Performer) Merge(ctx context.Context, state run.State, onto repo.Base) (run.Rebased, error) {
	accepted := state.Acceptance.Tree
	merged, conflicts, err := p.deps.Repo.Rebase(ctx, state.Run, state.Terms.Base, accepted, onto)
	if err != nil {
		return run.Rebased{}, err
	}
	state.Terms.Base = onto
	candidate, err := p.describe(ctx, state.Terms, workspace.Snapshot{Tree: merged})
	if err != nil {
		return run.Rebased{}, err
	}
	return run.Rebased{From: accepted, Onto: onto, Candidate: *candidate, Conflicts: conflicts}, nil
}

// checkBatch checks the tree that holds the changes of several runs. A check runs if any of them affects it.
func (p *Performer) checkBatch(ctx context.Context, state run.State, args Args) (run.Event, error) {
	if _, err := p.deps.Repo.Import(ctx, args.Onto, state.Terms.View); err != nil {
		return nil, err
	}
	state.Terms.Base = args.Onto
	together, err := p.describe(ctx, state.Terms, workspace.Snapshot{Tree: args.Batch.Tree})
	if err != nil {
		return nil, err
	}
	event := run.Rebased{From: state.Pending.Tree, Onto: args.Onto, Candidate: *together, Together: args.Batch.Runs}
	if len(state.Terms.Checks) == 0 {
		return event, nil
	}
	state.Candidate = *together
	event.Results, err = p.runChecks(ctx, state, together.Tree, toolchain.Candidate, touching(state, together.Files))
	if err != nil {
		return nil, err
	}
	return event, nil
}
