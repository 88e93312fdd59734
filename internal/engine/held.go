package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
)

// A decider is the pure rules of one kind of run, with states S, events E and steps T.
type decider[S, E, T any] struct {
	index       journal.Index
	listCommand string

	apply  func(S, E) S
	admit  func(S, E) error
	next   func(S) E
	encode func(E) (kind string, body []byte, err error)
	decode func(kind string, body []byte) (E, error)
	// begin makes the intent to perform a step, and stepOf reverses that.
	begin  func(T) E
	stepOf func(E) (T, bool)
	// halt makes the event for work that an error or an interrupt ends.
	halt  func(S, error) E
	stand func(S) standing
	// byWorker says whether a team's worker may record an event, and private whether it never leaves this machine.
	byWorker func(S, E) bool
	private  func(E) bool
	// root, if set, points at the path of the checkout in a state, which changes when the checkout is moved.
	root func(*S) *string
	// tidy, if set, removes from the folder of a run what its newly recorded state no longer needs.
	tidy func(dir string, state S)
}

// A standing is what the index shows of a state.
type standing struct {
	id, status string
	fault      *fault.Error
}

// running is the status, under any decider, in which there is a next step.
const running = "running"

// needsHolder reports whether a run with this status is dead if no process holds it.
func needsHolder(status string) bool { return status == running || status == "queued" }

func (s standing) code() string {
	if s.fault == nil {
		return ""
	}
	return string(s.fault.Code)
}

// A Held is a run that only this process may change, until Release.
type Held[S, E, T any] struct {
	rules  *decider[S, E, T]
	engine *Engine
	lock   *fileLock
	state  S
	marked bool // the remote has every event
	log    eventLog[S, E]
}

// A Performer does the steps that a decider asks for.
type Performer[S, E, T any] interface {
	// Allow refuses a step before it is recorded, and so before it is counted.
	Allow(state S, step T) error
	// Perform does the state's pending step. It may return an event together
	// with an error: what was saved before the step was cut short. It passes to
	// record whatever must survive a crash in the rest of the step.
	Perform(ctx context.Context, state S, record func(E) error) (E, error)
}

// A Watcher is told each event once it is recorded, with the state that it led to.
type Watcher[S, E any] func(state S, event E)

// start records a new run, whose first event is made from its id, and holds it.
func (d *decider[S, E, T]) start(
	ctx context.Context,
	e *Engine,
	summary journal.Summary,
	first func(id string) E,
) (*Held[S, E, T], error) {
	held, err := d.startAll(ctx, e, summary, 1, func(ids []string, _ int) E { return first(ids[0]) })
	if err != nil {
		return nil, err
	}
	return held[0], nil
}

// startAll is start for n runs, all or none.
func (d *decider[S, E, T]) startAll(
	ctx context.Context,
	e *Engine,
	summary journal.Summary,
	n int,
	first func(ids []string, i int) E,
) ([]*Held[S, E, T], error) {
	var held []*Held[S, E, T]
	summary.Status = cmp.Or(summary.Status, running)
	err := e.Journal.StartRuns(ctx, d.index, summary, n, func(ids []string, i int) (record journal.Record, err error) {
		h := d.inJournal(e, nil)
		h.lock, err = e.hold(ctx, ids[i])
		if err != nil {
			return record, err
		}
		started := first(ids, i)
		h.state, held = d.apply(h.state, started), append(held, h)
		record.Kind, record.Body, err = d.encode(started)
		return record, err
	})
	if err == nil {
		return held, nil
	}
	for _, h := range held {
		err = errors.Join(err, h.Release())
	}
	return nil, err
}

// claim holds a run, or refuses because another process does.
func (d *decider[S, E, T]) claim(ctx context.Context, e *Engine, id string) (*Held[S, E, T], error) {
	if _, err := d.fold(ctx, e, id); err != nil { // before id names a folder
		return nil, err
	}
	lock, err := e.hold(ctx, id)
	if err != nil {
		return nil, err
	}
	h := d.inJournal(e, lock)
	h.state, h.marked, err = d.read(ctx, e, id)
	if err != nil {
		return nil, errors.Join(err, h.Release())
	}
	return h, nil
}

// State returns the run as recorded so far.
func (h *Held[S, E, T]) State() S { return h.state }

// Release lets other processes claim the run.
func (h *Held[S, E, T]) Release() error {
	if h.lock == nil {
		return nil
	}
	return h.lock.Close()
}

// Record appends the events that the decider admits, all or none. It completes
// even when ctx has ended: an outcome must not be lost to an interrupt.
func (h *Held[S, E, T]) Record(ctx context.Context, events ...E) error {
	return h.write(ctx, nil, events)
}

func (h *Held[S, E, T]) write(ctx context.Context, mark *Mark, events []E) (err error) {
	state, marked := h.state, h.marked
	records := make([]journal.Record, len(events))
	for i, event := range events {
		err := h.rules.admit(state, event)
		if err != nil {
			return err
		}
		records[i].Kind, records[i].Body, err = h.rules.encode(event)
		if err != nil {
			return err
		}
		state, marked = h.rules.apply(state, event), marked && h.rules.isPrivate(event)
	}
	if mark != nil {
		body, err := json.Marshal(mark)
		if err != nil {
			return err
		}
		records, marked = append(records, journal.Record{Kind: markKind, Body: body}), true
	}
	if err := h.log.Append(ctx, state, events, records); err != nil {
		return err
	}
	h.state, h.marked = state, marked
	return nil
}

// Drive works on the run until it halts. The error is for a journal that
// cannot be written; every other outcome is in the run's state.
func (h *Held[S, E, T]) Drive(ctx context.Context, performer Performer[S, E, T], watch Watcher[S, E]) error {
	for h.rules.stand(h.state).status == running {
		if err := h.takeIn(ctx, performer, watch); err != nil {
			return h.Halt(ctx, watch, err)
		}
		next := h.rules.next(h.state)
		if step, begins := h.rules.stepOf(next); begins {
			if err := h.Step(ctx, performer, watch, step); err != nil {
				return h.Halt(ctx, watch, err)
			}
		} else if err := h.record(ctx, watch, next); err != nil {
			return err
		}
	}
	return nil
}

// Step records the intent to perform step, performs it, and records the outcome.
func (h *Held[S, E, T]) Step(ctx context.Context, performer Performer[S, E, T], watch Watcher[S, E], step T) error {
	ctx, release := h.Stoppable(ctx)
	defer release()
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := performer.Allow(h.state, step); err != nil {
		return err
	}
	if err := h.record(ctx, watch, h.rules.begin(step)); err != nil {
		return err
	}
	outcome, failure := performer.Perform(ctx, h.state, func(event E) error { return h.record(ctx, watch, event) })
	if any(outcome) != nil {
		if err := h.record(ctx, watch, outcome); err != nil {
			return err
		}
	}
	if failure != nil && ctx.Err() != nil && !fault.Is(failure, fault.SaveFailed) {
		return context.Canceled
	}
	return failure
}

func (h *Held[S, E, T]) record(ctx context.Context, watch Watcher[S, E], event E) error {
	err := h.Record(ctx, event)
	if err == nil {
		watch(h.state, event)
	}
	return err
}

// Halt records that a step's error, or an interrupt, ends the work for now.
func (h *Held[S, E, T]) Halt(ctx context.Context, watch Watcher[S, E], cause error) error {
	return h.record(ctx, watch, h.rules.halt(h.state, cause))
}

// Interruption is the event that stops the run.
func (h *Held[S, E, T]) Interruption() E { return h.rules.halt(h.state, context.Canceled) }

// Stoppable returns a context that also ends once someone asks the run to stop.
func (h *Held[S, E, T]) Stoppable(ctx context.Context) (context.Context, context.CancelFunc) {
	return h.log.Stoppable(ctx, h.state)
}
