package tui

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/landrail/landrail/internal/app"
	"github.com/landrail/landrail/internal/app/landing"
)

// landAccepted lands every accepted run of the repository through a queue. It accepts nothing.
func (m *model) landAccepted() tea.Cmd {
	do := func(ctx context.Context, a *app.App) result {
		ids, err := a.Landing.Accepted(ctx)
		if err != nil {
			return result{err: err}
		}
		queue, err := a.Landing.LandMany(ctx, landing.QueueRequest{Runs: ids})
		if err != nil {
			return result{err: err}
		}
		var landed, lines []string
		for _, queued := range queue.Runs {
			if queued.Commit != "" {
				landed = append(landed, "#"+queued.ID)
			} else {
				lines = append(lines, "#"+queued.ID+" "+queued.Outcome)
			}
		}
		if len(landed) > 0 {
			lines = append(lines, "landed "+strings.Join(landed, ", "))
		}
		outcome := result{text: strings.Join(append(lines, queue.Notices...), "\n")}
		if queue.Fault != nil {
			outcome.err = queue.Fault
		}
		return outcome
	}
	return m.perform(operation{label: "landing the accepted runs", do: do})
}
