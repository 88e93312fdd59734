package step

import (
	"context"

	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// snapshot saves the implementer's checkout. An interrupt does not stop it.
func (p *Performer) snapshot(ctx context.Context, terms run.Terms) (*run.Candidate, error) {
	ctx = context.WithoutCancel(ctx)
	saved, err := p.slot.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return p.describeWork(ctx, terms, saved)
}

// describeWork is describe for what an implementer left, which may include the files that running the checks creates.
func (p *Performer) describeWork(
	ctx context.Context,
	terms run.Terms,
	saved workspace.Snapshot,
) (*run.Candidate, error) {
	candidate, err := p.describe(ctx, terms, saved)
	if err != nil {
		return nil, err
	}
	candidate.MaybeArtifacts, err = p.suspectArtifacts(ctx, terms, *candidate)
	return candidate, err
}

// describe compares a saved tree with the base.
func (p *Performer) describe(ctx context.Context, terms run.Terms, saved workspace.Snapshot) (*run.Candidate, error) {
	base := terms.Base
	candidate := &run.Candidate{Tree: saved.Tree, Dropped: p.redactAll(saved.Dropped)}
	for _, aside := range saved.Asides {
		aside.Name, aside.Paths = p.deps.Secrets.String(aside.Name), p.redactAll(aside.Paths)
		candidate.Asides = append(candidate.Asides, aside)
	}
	if saved.Tree == base.Tree {
		return candidate, nil
	}
	var err error
	candidate.Files, candidate.Unreadable, err = p.deps.Repo.Compare(ctx, base.Tree, saved.Tree)
	if err != nil {
		return nil, err
	}
	candidate.Unreadable = p.redactAll(candidate.Unreadable)
	for i, file := range candidate.Files {
		if clean := p.deps.Secrets.String(file.Path); clean != file.Path {
			candidate.Files[i].Path, candidate.Secrets = clean, append(candidate.Secrets, clean)
		}
	}
	candidate.Edits, err = p.edits(ctx, terms, *candidate)
	if err != nil {
		return nil, err
	}
	candidate.Edits.Inputs, err = p.generatorInputs(ctx, terms, *candidate)
	if err != nil {
		return nil, err
	}
	return candidate, p.findSecrets(ctx, terms, candidate)
}

func (p *Performer) redactAll(names []string) (redacted []string) {
	for _, name := range names {
		redacted = append(redacted, p.deps.Secrets.String(name))
	}
	return redacted
}

// rescue saves what a step left behind when its process was killed.
func (p *Performer) rescue(ctx context.Context, state run.State) (run.Event, error) {
	if err := p.Close(); err != nil {
		return nil, err
	}
	saved, found, err := p.deps.Repo.Rescue(ctx, state.Run)
	if err != nil {
		return nil, err
	}
	if !found {
		return run.Saved{}, nil
	}
	describe := p.describeWork
	if state.Pending.Agent == "" { // the edits are the person's
		describe = p.describe
	}
	candidate, err := describe(ctx, state.Terms, saved)
	if err != nil {
		return nil, err
	}
	return run.Saved{Candidate: candidate}, nil
}

// rebase merges the accepted tree onto the moved branch and checks the result.
func (p *Performer) rebase(ctx context.Context, state run.State, onto repo.Base) (run.Event, error) {
	if _, err := p.deps.Repo.Import(ctx, onto, state.Terms.View); err != nil {
		return nil, err
	}
	accepted := state.Pending.Tree
	merged, conflicts, err := p.deps.Repo.Rebase(ctx, state.Run, state.Terms.Base, accepted, onto)
	if err != nil {
		return nil, err
	}
	acceptedChecks := state.Checks()
	state.Terms.Base = onto
	candidate, err := p.describe(ctx, state.Terms, workspace.Snapshot{Tree: merged})
	if err != nil {
		return nil, err
	}
	state.Candidate = *candidate
	event := run.Rebased{From: accepted, Onto: onto, Candidate: *candidate, Conflicts: conflicts}
	if len(conflicts) > 0 || len(state.Terms.Checks) == 0 {
		return event, nil
	}
	event.Results, err = p.runChecks(ctx, state, merged, toolchain.Candidate, touching(state, candidate.Files))
	if err == nil {
		err = p.compareMerged(ctx, state, acceptedChecks, event.Results)
	}
	if err != nil {
		return nil, err
	}
	return event, nil
}
