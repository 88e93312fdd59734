package runs

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// Restore makes an earlier tree of a run its candidate, and checks and reviews
// it if that is still to do. With no tree it takes back a rejection.
func (svc *Service) Restore(
	ctx context.Context,
	id, tree string,
	limits Limits,
	options Options,
) (*report.Report, error) {
	change := Change{Name: "restore", Options: options, givesUpLanding: true}
	report, err := svc.Change(ctx, id, change, func(h *Held) error {
		if tree == "" {
			return h.reinstate(ctx)
		}
		return h.restoreTree(ctx, tree, limits)
	})
	if tree == "" {
		report = done(report)
	}
	return report, err
}

func (h *Held) reinstate(ctx context.Context) error {
	state := h.State()
	if state.Status != run.StatusRejected {
		return fault.New(fault.Usage,
			"run %s is %s, not rejected, so name the tree to go back to with --tree", state.Run, state.Status).
			ThenDo(fault.VerbReport.On(state.Run))
	}
	if state.Changed() {
		if err := h.Performer.RequireTree(ctx, state, state.Terms.Base, state.Candidate.Tree); err != nil {
			return err
		}
	}
	return h.Record(ctx, run.Reinstated{})
}

func (h *Held) restoreTree(ctx context.Context, tree string, limits Limits) error {
	if err := h.settle(ctx); err != nil {
		return err
	}
	if err := h.State().MayRestore(); err != nil {
		return err
	}
	version, err := h.State().NamedVersion(tree)
	if err != nil {
		return err
	}
	if _, err := h.takeEdits(ctx); err != nil { // they become a version of their own
		return err
	}
	restored, err := h.Performer.Restore(ctx, h.State(), version)
	if err != nil {
		return err
	}
	return h.resume(ctx, limits, restored)
}

// RestoreCheckout takes an in-place run's edits out of the user's checkout. The
// person's own later edits stay, or the request is refused with nothing changed.
func (svc *Service) RestoreCheckout(ctx context.Context, id string) (*report.Report, error) {
	report, err := svc.Change(ctx, id, Change{Name: "restore", givesUpLanding: true}, func(h *Held) error {
		state := h.State()
		if err := state.MayRevert(); err != nil {
			return err
		}
		if err := h.Performer.Mirror(ctx, state, state.MirrorBase()); err != nil {
			return err
		}
		return h.Record(ctx, run.Reverted{})
	})
	return done(report), err
}
