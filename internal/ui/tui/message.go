package tui

import (
	"context"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/report"
)

// messageActions offer to edit the commit message.
func (m *model) messageActions(r *report.Report) []action {
	if !r.MayReword() {
		return nil
	}
	reword := func(ctx context.Context, a *app.App, text string) (*report.Report, error) {
		return a.Runs.Reword(ctx, r.ID, runs.Rewording{Text: &text}, runs.Options{})
	}
	return []action{m.promptAction("e", "edit message", prompt{
		title:   "Commit message of #" + r.ID,
		initial: r.Candidate.DraftMessage,
		submit:  m.onRun(r.ID, "has your commit message", reword),
	})}
}
