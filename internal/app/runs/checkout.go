package runs

import (
	"cmp"
	"context"
	"os"

	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// Distrust tells repo which of the agent's trees may be in the checkout already.
func Distrust(repo *land.Repo, state run.State) {
	switch base := state.Terms.Base.Tree; {
	case state.Landing != nil && state.Landing.Batch != nil:
		// The base of a stacked run has the changes of other members in it.
		repo.Distrust(cmp.Or(state.Landing.Batch.Base, base), state.Landing.Batch.Tree)
	case state.Landing != nil:
		repo.Distrust(base, state.Landing.Tree)
	case state.Terms.InPlace:
		repo.Distrust(base, cmp.Or(state.Mirrored, base))
	}
}

// HookCheck is the check that runs one of the repository's hooks.
func HookCheck(root string, hook land.Hook, mode config.Hooks) config.Check {
	if hook.Path == "" {
		return step.ConfiguredHookCheck(hook.Name, hook.Command, mode)
	}
	return step.HookCheck(root, hook.Path, mode)
}

// AbandonLanding records that the landing which has begun will not happen, and removes its evidence.
func (h *Held) AbandonLanding(ctx context.Context) error {
	// There may be no evidence, or no folder that could hold any.
	path := h.svc.RunEvidence(h.State().Run)
	if info, err := os.Lstat(path); err == nil && !info.IsDir() {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return h.Record(ctx, run.Abandoned{})
}

// Checkout opens the user's own repository, to land the run there. interactive lets git ask on the terminal.
func (h *Held) Checkout(interactive bool) *land.Repo {
	return h.svc.checkoutOf(h.State(), h.Performer.Repo(), interactive)
}

func (svc *Service) checkoutOf(s run.State, private *workspace.Repo, interactive bool) *land.Repo {
	terms := s.Terms
	checkout := land.Open(svc.Host(terms.Root), terms.Root, private.Store())
	checkout.UserPath(svc.Env().Get("PATH"))
	if terms.Base.Plain {
		checkout.Plain(private.GitDir())
	}
	if terms.InPlace || terms.Base.Dirty || terms.Base.Filtered != "" {
		checkout.KeepUnstored()
	}
	Distrust(checkout, s)
	if interactive {
		checkout.Interactive()
	}
	return checkout
}
