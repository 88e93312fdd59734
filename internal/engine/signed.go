package engine

import (
	"context"
	"time"

	"github.com/landrail/landrail/internal/run"
)

// ReplayWorkers visits the events of a run that workers signed, each with its checkpoint's mark.
func (e *Engine) ReplayWorkers(
	ctx context.Context,
	id string,
	visit func(by Mark, change Change[run.State, run.Event]),
) error {
	marks, err := e.Marks(ctx, id)
	if err != nil {
		return err
	}
	var before run.State
	var changes []Change[run.State, run.Event]
	_, err = runs.walk(ctx, e, id, func(_ time.Time, event run.Event, state run.State) {
		changes, before = append(changes, Change[run.State, run.Event]{Before: before, Event: event}), state
	}, func() {
		if len(marks) == 0 { // it came after they were read
			return
		}
		for _, change := range changes[max(0, len(changes)-marks[0].Events):] {
			visit(marks[0], change)
		}
		marks, changes = marks[1:], nil
	})
	return err
}
