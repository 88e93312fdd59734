package history

import (
	"context"
	"io"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
)

// DiffSoFar is Diff, except that it shows an implementer's edits that are not saved yet. Those are
// no candidate, so the report then has none, and its notices say what was shown.
func (svc *Service) DiffSoFar(ctx context.Context, id string, out io.Writer) (*report.Report, error) {
	state, err := svc.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	if !state.Unsaved() || state.Pending.Agent == "" {
		return svc.Diff(ctx, state.Run, out)
	}
	repo, err := svc.Workspace(ctx, state.Terms)
	if err != nil {
		return nil, err
	}
	tree, found, err := repo.PeekRun(ctx, state.Run)
	if err != nil {
		return nil, fault.New(fault.RunBusy, "the edits of run %s cannot be read just now: %w", state.Run, err).
			ThenDo(fault.VerbDiff.On(state.Run))
	}
	if !found {
		return svc.Diff(ctx, state.Run, out)
	}
	result := svc.Report(state)
	result.Candidate = nil
	notice := "these are the implementer's edits so far, which have not been checked or reviewed"
	if tree == state.Terms.Base.Tree {
		notice = "the implementer has changed nothing so far"
	}
	result.Notices = append(result.Notices, notice)
	return result, svc.patch(ctx, state, state.Terms.Base.Tree, tree, out)
}
