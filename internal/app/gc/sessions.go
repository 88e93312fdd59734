package gc

import (
	"context"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/sessions"
	"github.com/landrail/landrail/internal/store/journal"
)

// collectSessions removes the agents' sessions of every run that is not at work. A later call begins a new one.
func (c Collector) collectSessions(ctx context.Context, remover privatefs.Remover, freed *Collected) error {
	runs, err := c.Engine.List(ctx, journal.Filter{})
	if err != nil {
		return err
	}
	var dirs []string
	for _, summary := range runs {
		if !run.Status(summary.Status).AtWork() {
			dirs = append(dirs, sessions.Dir(c.Engine.Dir(summary.ID)))
		}
	}
	size, err := remover.Remove(dirs...)
	freed.Caches += size
	return err
}
