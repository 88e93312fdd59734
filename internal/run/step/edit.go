package step

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// edit saves what the person has written in their copy of the candidate. With an
// editor it first lets them work there, and saves the result even if that fails.
func (p *Performer) edit(
	ctx context.Context,
	state run.State,
	editor func(ctx context.Context, dir string) error,
	record func(run.Event) error,
) error {
	personal := workspace.PersonalCopyIn(p.deps.Logs)
	terms := state.Terms
	tree := state.Pending.Tree
	var editErr error
	if editor != nil {
		if err := p.deps.Repo.FillCopy(ctx, personal, state.Run, terms.Base, terms.View, tree); err != nil {
			return err
		}
		editErr = editor(ctx, personal.Files())
	}
	ctx = context.WithoutCancel(ctx)
	saved, taken, err := p.deps.Repo.TakeCopy(ctx, personal, state.Run, tree)
	if err != nil {
		return fault.New(fault.SaveFailed, "cannot save your edits, which stay in %s: %w", personal.Files(), err).
			ThenDo(fault.VerbResume.On(state.Run))
	}
	candidate, err := p.describe(ctx, terms, saved)
	if err != nil {
		return err
	}
	if err := record(run.Saved{Candidate: candidate}); err != nil {
		return err
	}
	if err := taken(); err != nil || editErr == nil {
		return err
	}
	return fault.New(fault.InvalidInput, "the editor failed, and what it saved is kept: %w", editErr).
		ThenDo(fault.VerbOpen.On(state.Run, "--").WithInput("COMMAND"))
}
