package step

import (
	"cmp"
	"context"
	"sync"

	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// consultPanel calls the reviewers of the pending step side by side, each in a sandbox of its own.
// It records each call as it ends, so that a kill loses only those that are still at work.
func (p *Performer) consultPanel(ctx context.Context, state run.State, spec sandbox.Spec) error {
	seats := state.Pending.Seats
	var turn sync.Mutex // the journal and the screen take one writer at a time
	record := func(event run.Event) error {
		turn.Lock()
		defer turn.Unlock()
		return p.record(event)
	}
	var calls []func() error
	for _, seat := range seats {
		reviewer, own := *p, state
		own.Pending = new(state.Pending.For(seat))
		reviewer.logTag, reviewer.record = "-"+seat.Name, record
		reviewer.deps.Activity = func(line string) {
			turn.Lock()
			defer turn.Unlock()
			p.deps.Activity(seat.Label() + ": " + line)
		}
		asked, err := reviewer.prepareConsultation(ctx, own, spec)
		if err != nil {
			return err
		}
		calls = append(calls, func() error {
			called, err := reviewer.hear(ctx, asked)
			called.Seat = &seat
			return cmp.Or(record(called), err)
		})
	}
	errs := make([]error, len(calls))
	var group sync.WaitGroup
	for i, call := range calls {
		group.Go(func() { errs[i] = call() })
	}
	group.Wait()
	return cmp.Or(errs...)
}

// allowSeats is [Performer.Allow] for each reviewer of a step that has several.
func (p *Performer) allowSeats(state run.State, step run.Step) error {
	for _, seat := range step.Seats {
		if err := p.Allow(state, step.For(seat)); err != nil {
			return err
		}
	}
	return nil
}
