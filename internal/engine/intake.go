package engine

import "context"

// An Intake is a Performer that also brings in what the person has sent to a run that they do not hold.
type Intake[S, E any] interface {
	// TakeIn returns the events for what was sent, and is not in state yet.
	TakeIn(ctx context.Context, state S) ([]E, error)
}

// takeIn records what the person has sent, so that the decider knows of it before it chooses the next event.
func (h *Held[S, E, T]) takeIn(ctx context.Context, performer Performer[S, E, T], watch Watcher[S, E]) error {
	intake, takes := performer.(Intake[S, E])
	if !takes {
		return nil
	}
	events, err := intake.TakeIn(ctx, h.state)
	if err != nil {
		return err
	}
	for _, event := range events {
		if err := h.record(ctx, watch, event); err != nil {
			return err
		}
	}
	return nil
}
