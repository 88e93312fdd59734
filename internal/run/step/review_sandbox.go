package step

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// mayWriteToTest reports whether the pending call gets a checkout whose writes are thrown away, so that it can
// run tests. With no sandbox, a write is the only sign of a reviewer that strays, so it still stops the run.
func (p *Performer) mayWriteToTest(state run.State) bool {
	kind := state.Pending.Kind
	return (kind == run.Review || kind == run.Examine) && p.deps.Sandbox.Name() != sandbox.None
}

// readerSpec returns the sandbox of a role that cannot change the candidate.
func (p *Performer) readerSpec(ctx context.Context, state run.State) (sandbox.Spec, error) {
	terms, tree := state.Terms, state.Pending.Tree
	if !p.mayWriteToTest(state) {
		return p.checkoutSpec(ctx, state.Run, terms, tree, toolchain.Reader)
	}
	setup, err := p.reviewerSetup(ctx, state)
	if err != nil {
		return sandbox.Spec{}, err
	}
	if err := p.acquire(ctx, state.Run, terms); err != nil {
		return sandbox.Spec{}, err
	}
	checkout, err := p.slot.Clean(ctx, tree, workspace.ForReviewing)
	if err != nil {
		return sandbox.Spec{}, err
	}
	spec, err := p.sandboxSpec(ctx, terms, checkout, toolchain.Reader)
	if err != nil {
		return spec, err
	}
	spec.Mounts, err = p.slot.Show(setup, spec.Mounts)
	return spec, err
}

// reviewerSetup returns the base's set-up, which the implementer had too. The candidate's own ran an
// agent's code beside files that only checks may read, so its output is not for an agent to see.
func (p *Performer) reviewerSetup(ctx context.Context, state run.State) (none workspace.Setup, err error) {
	if len(state.Terms.Checks) == 0 {
		return none, nil
	}
	err = p.setUpBase(ctx, state.Run, state.Terms)
	if fault.Is(err, fault.CheckEnvironment) { // a review can do without tests
		return none, nil
	}
	return p.setup, err
}
