package app

import (
	"context"
	"io"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// Restore makes an earlier tree of a run its candidate, and checks and reviews
// it if that is still to do. With no tree it takes back a rejection.
func (a *App) Restore(ctx context.Context, id, tree string, limits Limits, progress Progress) (*report.Report, error) {
	report, err := a.change(ctx, id, "restore", progress, func(h *held) error {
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

func (h *held) reinstate(ctx context.Context) error {
	state := h.State()
	if state.Status != run.StatusRejected {
		return fault.New(fault.Usage, "run %s is %s, not rejected, so name the tree to go back to with --tree", state.Run, state.Status).
			Then("landrail report %s", state.Run)
	}
	if state.Changed() {
		if err := h.performer.RequireTree(ctx, state, state.Terms.Base, state.Candidate.Tree); err != nil {
			return err
		}
	}
	return h.Record(ctx, run.Reinstated{})
}

func (h *held) restoreTree(ctx context.Context, tree string, limits Limits) error {
	if err := h.Settle(ctx, h.performer); err != nil {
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
	restored, err := h.performer.Restore(ctx, h.State(), version)
	if err != nil {
		return err
	}
	return h.goOn(ctx, limits, restored)
}

// RestoreCheckout takes an in-place run's edits out of the user's checkout. The
// person's own later edits stay, or the request is refused with nothing changed.
func (a *App) RestoreCheckout(ctx context.Context, id string) (*report.Report, error) {
	report, err := a.change(ctx, id, "restore", nil, func(h *held) error {
		state := h.State()
		if err := state.MayRevert(); err != nil {
			return err
		}
		if err := h.performer.Mirror(ctx, state, state.MirrorBase()); err != nil {
			return err
		}
		return h.Record(ctx, run.Reverted{})
	})
	return done(report), err
}

// DiffTree is Diff for any tree that the run has had. tree may be abbreviated.
func (a *App) DiffTree(ctx context.Context, id, tree string, out io.Writer) (*report.Report, error) {
	state, err := a.load(ctx, id)
	if err != nil {
		return nil, err
	}
	version, err := state.NamedVersion(tree)
	if err != nil {
		return nil, err
	}
	result := a.report(state)
	result.Base.Tree = version.Base.Tree
	result.Candidate = &report.Tree{Tree: version.Candidate.Tree, Files: version.Candidate.Files}
	return result, a.patch(ctx, state, version.Base.Tree, version.Candidate.Tree, out)
}
