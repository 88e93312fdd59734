package engine

import (
	"context"
	"errors"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
)

// A Store takes the journal's place for a run that a worker holds.
type Store[S, E any] interface {
	// Save keeps events, all or none, which led to state. It must fail if someone else has written since.
	Save(ctx context.Context, state S, events []E) error
}

// A Replica is a worker's copy of a run whose record is a Store. It saves twice
// for a step: the intent, and then all that came of it, together.
type Replica[S, E, T any] struct {
	*Held[S, E, T]
	stored *storeLog[S, E, T]
}

// ReplicaOfRun returns a run with no events yet.
func ReplicaOfRun(store Store[run.State, run.Event]) Replica[run.State, run.Event, run.Step] {
	return runs.replica(store)
}

// ReplicaOfWorkflow is ReplicaOfRun for a workflow.
func ReplicaOfWorkflow(store Store[task.State, task.Event]) Replica[task.State, task.Event, task.Step] {
	return workflows.replica(store)
}

func (d *decider[S, E, T]) replica(store Store[S, E]) Replica[S, E, T] {
	log := &storeLog[S, E, T]{rules: d, store: store}
	return Replica[S, E, T]{Held: &Held[S, E, T]{rules: d, log: log}, stored: log}
}

// Fold takes on records that the store already has, if the decider admits them
// from their author: the person who started the run, or else a worker.
func (r Replica[S, E, T]) Fold(byOwner bool, records ...journal.Record) error {
	for _, record := range records {
		event, err := r.rules.decode(record.Kind, record.Body)
		if err == nil && !byOwner {
			err = r.rules.admitWorker(r.state, event)
		}
		if err == nil {
			err = r.rules.admit(r.state, event)
		}
		if err != nil {
			return err
		}
		r.state = r.rules.apply(r.state, event)
	}
	return nil
}

// AtWork reports whether there is a next step.
func (h *Held[S, E, T]) AtWork() bool { return h.rules.stand(h.state).status == running }

// Advance does at most one step, and saves it with what the decider concludes
// from it. A step that Allow refuses, or that ctx cuts short, halts nothing: its
// error comes back, and the run is left for another worker.
func (r Replica[S, E, T]) Advance(ctx context.Context, performer Performer[S, E, T], watch Watcher[S, E]) error {
	var err error
	for stepped := false; err == nil && r.AtWork(); {
		next := r.rules.next(r.state)
		step, begins := r.rules.stepOf(next)
		if !begins {
			err = r.record(ctx, watch, next)
			continue
		}
		if stepped {
			break
		}
		stepped = true
		before := r.stored.saves
		if err = r.Step(ctx, performer, watch, step); err != nil && r.stored.saves > before && ctx.Err() == nil {
			err = r.Halt(ctx, watch, err)
		}
	}
	return errors.Join(err, r.Flush(ctx))
}

// Flush saves the events that were recorded since the last intent.
func (r Replica[S, E, T]) Flush(ctx context.Context) error { return r.stored.save(ctx, r.state) }

// admitWorker refuses what only the person may record.
func (d *decider[S, E, T]) admitWorker(state S, event E) error {
	if d.byWorker != nil && d.stand(state).status == running && d.byWorker(state, event) {
		return nil
	}
	kind, _, _ := d.encode(event) // it was decoded, so it has a name
	return fault.New(fault.NotPermitted,
		"a worker may not record %s here; only the person who started the run decides on it", kind).
		Then("find out who holds that worker's key")
}
