package tui

import (
	"context"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/report"
)

// resolveActions offers to send a conflict with the branch back to the implementer.
func (m *model) resolveActions(r *report.Report) []action {
	if r.Merge != report.MergeConflict {
		return nil
	}
	resolve := func(ctx context.Context, a *app.App, _ string) (*report.Report, error) {
		return a.Runs.Resolve(ctx, r.ID, runs.Limits{}, runs.Options{Detach: true})
	}
	return []action{keyAction("M", "resolve conflicts", m.onRun(r.ID, "is resolving its conflicts", resolve))}
}
