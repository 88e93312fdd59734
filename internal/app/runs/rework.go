package runs

import (
	"context"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// A Drop names the parts of a candidate to take out.
type Drop struct {
	Paths history.Paths
	// Hunks are parts of the diff of Tree, which must still be the candidate.
	Hunks []repo.Hunk
	Tree  string

	Limits Limits
}

// Drop takes parts out of the candidate, and checks and reviews what is left. The earlier tree can be restored.
func (svc *Service) Drop(ctx context.Context, id string, drop Drop, options Options) (*report.Report, error) {
	var notices []string
	change := Change{Name: "drop", Options: options, givesUpLanding: true}
	result, err := svc.Change(ctx, id, change, func(h *Held) error {
		if err := h.beginRework(ctx); err != nil {
			return err
		}
		state := h.State()
		if len(drop.Paths.Names)+len(drop.Hunks) == 0 || len(drop.Hunks) > 0 && drop.Tree == "" {
			return fault.New(fault.Usage, "name the paths to drop, or the hunks together with their tree").
				ThenDo(fault.VerbDrop.On(state.Run).WithInput("PATH"))
		}
		if drop.Tree != "" {
			if _, err := state.NamedTree(drop.Tree); err != nil {
				return err
			}
		}
		paths, err := drop.Paths.Among(state, state.Candidate.Files)
		if err != nil {
			return err
		}
		trimmed, err := h.Performer.Trim(ctx, state, paths, drop.Hunks)
		if err != nil {
			return err
		}
		if err := h.reopen(ctx, drop.Limits, trimmed); err != nil {
			return err
		}
		back := fault.VerbRestore.On(state.Run, "--tree", run.Short(state.Candidate.Tree))
		notices = append(notices, "`"+back.String()+"` brings back what you dropped")
		return h.drive(ctx)
	})
	if result != nil {
		result.Notices = append(result.Notices, notices...)
	}
	return result, err
}

// Resolve merges the candidate onto its branch, and has the implementer resolve the conflicts.
func (svc *Service) Resolve(ctx context.Context, id string, limits Limits, options Options) (*report.Report, error) {
	change := Change{Name: "resolve", Options: options, givesUpLanding: true}
	result, err := svc.Change(ctx, id, change, func(h *Held) error {
		if err := h.beginRework(ctx); err != nil {
			return err
		}
		state := h.State()
		prospect := svc.History.Prospect(ctx, state)
		if prospect.Merge != report.MergeConflict {
			return fault.New(fault.WrongState, "run %s has no conflict with its branch to resolve", state.Run).
				ThenDo(fault.VerbStatus.On(state.Run))
		}
		tip, err := h.Performer.Repo().Resolve(ctx, "refs/heads/"+state.Terms.Base.Branch)
		if err != nil {
			return err
		}
		tip.Branch = state.Terms.Base.Branch
		merge, err := h.Performer.MergeOnto(ctx, state, tip)
		if err != nil {
			return err
		}
		if state.Status == run.StatusAccepted { // what they accepted need not be read again
			if err := svc.History.MarkSeen(ctx, svc.History.Report(state)); err != nil {
				return err
			}
		}
		return h.resume(ctx, limits, merge, run.Revised{Note: run.ResolveNote})
	})
	if result != nil && !result.Refused {
		since := fault.VerbDiff.On(result.ID, "--since-last")
		result.Notices = append(result.Notices,
			"if you have read the earlier candidate, `"+since.String()+"` shows only the resolution")
	}
	return result, err
}

// beginRework saves every edit that is not in the candidate yet, and refuses a run that cannot change.
func (h *Held) beginRework(ctx context.Context) error {
	if err := h.settle(ctx); err != nil {
		return err
	}
	if err := h.RefuseOverEdits(ctx); err != nil {
		return err
	}
	return h.State().MayRework()
}
