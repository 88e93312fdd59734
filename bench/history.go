package main

import (
	"errors"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/run"
)

// history measures a command with many stored runs against few.
func history(command string) measure {
	return func(l *lab) (float64, string, error) {
		r, err := l.repository(small)
		if err != nil {
			return 0, "", err
		}
		var trials []trial
		for _, runs := range []int{10_000, 10} {
			h, err := l.withRuns(r, runs)
			if err != nil {
				return 0, "", err
			}
			trials = append(trials, func() (time.Duration, error) {
				_, took, err := h.command(r.dir, command)
				return took, err
			})
		}
		return ratio(1, 31, trials[0], trials[1])
	}
}

// withRuns returns a home with that many runs, all ready.
func (l *lab) withRuns(r *repository, runs int) (*home, error) {
	if h := l.homes[runs]; h != nil {
		return h, nil
	}
	h, err := l.newHome(edit)
	if err != nil {
		return nil, err
	}
	if err := h.fill(r, runs, 0); err != nil {
		return nil, err
	}
	l.homes[runs] = h
	return h, nil
}

// fill makes one real run, and records its events again for each of the rest, some of which it rejects.
func (h *home) fill(r *repository, runs, rejected int) error {
	if _, err := h.run(r, trivialCheck); err != nil {
		return err
	}
	ctx := h.lab.ctx
	state, err := engine.Open(ctx, h.dir)
	if err != nil {
		return err
	}
	defer state.Close()
	var events []run.Event
	if err := state.Replay(
		ctx,
		"1",
		func(_ time.Time, event run.Event, _ run.State) { events = append(events, event) },
	); err != nil {
		return err
	}
	for i := range runs - 1 {
		claimed, err := state.Start(ctx, events[0].(run.Started).Terms)
		if err != nil {
			return err
		}
		rest := events[1:]
		if i < rejected {
			rest = append(slices.Clip(rest), run.Rejected{})
		}
		if err := errors.Join(claimed.Record(ctx, rest...), claimed.Release()); err != nil {
			return err
		}
	}
	return nil
}
