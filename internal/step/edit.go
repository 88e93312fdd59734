package step

import (
	"context"
	"errors"
	"slices"

	"github.com/landrail/landrail/internal/fault"
	"github.com/landrail/landrail/internal/loop"
	"github.com/landrail/landrail/internal/sandbox"
)

// edit lets the person change the candidate, and saves it even if their editor fails.
func (p *Performer) edit(ctx context.Context, state loop.State) (loop.Event, error) {
	if err := p.acquire(ctx, state.Run, state.Terms); err != nil {
		return nil, err
	}
	mounts, err := p.slot.Work(ctx, state.Pending.Tree)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(mounts, func(m sandbox.Mount) bool { return m.Target == state.Terms.Root })
	if i < 0 {
		return nil, errors.New("the checkout is not among its own mounts")
	}
	editErr := p.Editor(ctx, mounts[i].Source)
	candidate, err := p.snapshot(ctx, state.Terms)
	if err != nil {
		return nil, err
	}
	if editErr != nil {
		editErr = fault.New(fault.InvalidInput, "the editor failed, and what it saved is kept: %w", editErr).Then("landrail open %s -- COMMAND", state.Run)
	}
	return loop.Saved{Candidate: candidate}, editErr
}
