package runs

import (
	"context"
	"errors"
	"sync"

	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// A countingPerformer performs the steps of a run that started before git had counted the
// user's uncommitted files, and records that count once it is known.
type countingPerformer struct {
	*step.Performer

	known chan struct{} // closed once event is set
	event run.Event     // nil if an interrupt ended the count, or once it has been taken
}

// driveCounting is drive for a run that may have started without its count.
func (h *Held) driveCounting(ctx context.Context, count *lateCount) error {
	if count == nil {
		return h.drive(ctx)
	}
	h.Performer.UseSurvey(count.survey)
	performer := &countingPerformer{Performer: h.Performer, known: make(chan struct{})}
	go func() {
		defer close(performer.known)
		performer.event = count.event(ctx, h.Agents.Secrets)
	}()
	err := h.driveWith(ctx, performer)
	if event := performer.take(); event != nil && err == nil { // the run halted between two steps
		if err = h.Record(ctx, event); err == nil {
			h.Progress.Event(h.State(), event)
		}
	}
	return err
}

// event waits for the count. It returns nil if an interrupt ended it.
func (c *lateCount) event(ctx context.Context, secrets *redact.Redactor) run.Event {
	files, err := c.wait()
	switch {
	case err == nil:
		return run.Counted{Uncommitted: files}
	case ctx.Err() != nil:
		return nil
	}
	return run.Counted{Warning: secrets.String("any uncommitted files were left out, and git could not count them: " +
		err.Error())}
}

// take waits for the count, and returns its event only once.
func (p *countingPerformer) take() run.Event {
	<-p.known
	event := p.event
	p.event = nil
	return event
}

// TakeIn also waits for the count if the run is about to halt.
func (p *countingPerformer) TakeIn(ctx context.Context, state run.State) ([]run.Event, error) {
	events, err := p.Performer.TakeIn(ctx, state)
	if _, halts := run.Next(state).(run.Halted); halts && err == nil {
		if event := p.take(); event != nil {
			events = append(events, event)
		}
	}
	return events, err
}

// Perform records the count if it arrives during the step, since an agent's call may last for many minutes.
func (p *countingPerformer) Perform(
	ctx context.Context,
	state run.State,
	record func(run.Event) error,
) (run.Event, error) {
	var (
		recording sync.Mutex
		waiting   sync.WaitGroup
		countErr  error
	)
	recordInTurn := func(event run.Event) error {
		recording.Lock()
		defer recording.Unlock()
		return record(event)
	}
	ended := make(chan struct{})
	waiting.Go(func() {
		select {
		case <-ended:
		case <-p.known:
			if event := p.take(); event != nil {
				countErr = recordInTurn(event)
			}
		}
	})
	outcome, err := p.Performer.Perform(ctx, state, recordInTurn)
	if err == nil {
		close(ended) // After an error the run halts, so the count is awaited.
	}
	waiting.Wait()
	if countErr != nil {
		err = errors.Join(err, countErr)
	}
	return outcome, err
}
