package step

import (
	"cmp"
	"context"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
)

// Mirror changes the user's working files, from the tree that an in-place run last put there to this one.
// It refuses if the person has gone to another branch, where the edits do not belong.
func (p *Performer) Mirror(ctx context.Context, state run.State, tree string) error {
	ctx = context.WithoutCancel(ctx)
	if base := state.Terms.Base; !base.Plain {
		head, err := p.deps.Repo.Head(ctx)
		if err != nil {
			return err
		}
		if head.Branch != base.Branch || base.Branch == "" && head.Commit != base.Commit {
			return leftBranch(state, head)
		}
	}
	return p.deps.Apply(ctx, state.Mirrored, tree)
}

func leftBranch(state run.State, head repo.Base) error {
	base := state.Terms.Base
	again := fault.VerbResume.On(state.Run).String()
	if state.Status != run.StatusRunning {
		again = "repeat this command"
	}
	where := func(b repo.Base) string { return cmp.Or(b.Branch, run.Short(b.Commit)) }
	return fault.New(fault.CheckoutConflict,
		"run %s works in place on %s, and your checkout is now on %s, so nothing was written there. "+
			"The run's edits are kept", state.Run, where(base), where(head)).
		Then("git checkout %s, then %s", shellescape.Quote(where(base)), again)
}
