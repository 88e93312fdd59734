package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// steerActions has the key that steers a run at work, if the run has an implementer.
func (m *model) steerActions(r *report.Report) []action {
	if r.Kind != run.KindChange {
		return nil
	}
	id := r.ID
	send := func(note string) tea.Cmd {
		return m.perform(
			operation{subject: id, label: "steering #" + id, do: func(ctx context.Context, a *app.App) result {
				steered, err := a.Runs.Steer(ctx, id, note)
				return resultOf("#"+id+": "+steered.Notice, err)
			}},
		)
	}
	return []action{
		m.promptAction("t", "steer", prompt{title: "Tell the implementer of #" + id + " now", submit: send}),
	}
}
