package step

import (
	"context"

	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// Restack returns the event that carries the run's own change over to onto, the new candidate of the run below.
// It only adds trees to the store, so a crash before the event is recorded leaves the run as it was.
func (p *Performer) Restack(ctx context.Context, state run.State, onto repo.Base) (run.Restacked, error) {
	terms := state.Terms
	if _, err := p.deps.Repo.Import(ctx, onto, terms.View); err != nil {
		return run.Restacked{}, err
	}
	merged, conflicts, err := p.deps.Repo.Rebase(ctx, state.Run, terms.Base, state.Candidate.Tree, onto)
	if err != nil {
		return run.Restacked{}, err
	}
	terms.Base = onto
	candidate, err := p.describe(ctx, terms, workspace.Snapshot{Tree: merged})
	if err != nil {
		return run.Restacked{}, err
	}
	// The slot has the checkouts of the old base.
	return run.Restacked{Onto: onto, Candidate: *candidate, Conflicts: p.redactAll(conflicts)}, p.Close()
}
