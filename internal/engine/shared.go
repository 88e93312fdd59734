package engine

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/landrail/landrail/internal/store/journal"
)

// markKind is a Mark's name in the journal.
const markKind = "team.checkpoint"

// A Mark says that a run's events so far are on the team's remote, up to one
// checkpoint. A run that is running and whose last entry is a mark is delegated: it
// is the workers' to change, and needs no holder here.
type Mark struct {
	Checkpoint string `json:"checkpoint"`
	// Worker is who signed the checkpoint, with which Key. It is "" for the person's own.
	Worker string `json:"worker,omitempty"`
	Key    string `json:"key,omitempty"`
	// At is when the worker saved its Events, which are the entries just before the mark.
	At     time.Time `json:"at,omitzero"`
	Events int       `json:"events,omitempty"`
}

// A Change is an event with the state before it.
type Change[S, E any] struct {
	Before S
	Event  E
}

// Marks returns the checkpoints of a run or a workflow, oldest first.
func (e *Engine) Marks(ctx context.Context, id string) (marks []Mark, err error) {
	entries, err := e.Journal.Entries(ctx, id)
	for _, entry := range entries {
		if entry.Kind == markKind {
			var mark Mark
			err = errors.Join(err, json.Unmarshal(entry.Body, &mark))
			marks = append(marks, mark)
		}
	}
	return marks, err
}

// Delegated reports whether the run is the workers' to change.
func (h *Held[S, E, T]) Delegated() bool { return h.marked && h.AtWork() }

// Unshared returns the events since the last mark, less those that never travel.
func (h *Held[S, E, T]) Unshared(ctx context.Context) (changes []Change[S, E], err error) {
	var before S
	_, err = h.rules.walk(ctx, h.engine, h.rules.stand(h.state).id, func(_ time.Time, event E, state S) {
		if !h.rules.isPrivate(event) {
			changes = append(changes, Change[S, E]{Before: before, Event: event})
		}
		before = state
	}, func() { changes = nil })
	return changes, err
}

// Share notes that the person has put the unshared events on the remote.
func (h *Held[S, E, T]) Share(ctx context.Context, checkpoint string, events ...E) error {
	return h.write(ctx, &Mark{Checkpoint: checkpoint}, events)
}

// Pull records the events of a worker's checkpoint with its mark, all or none,
// and tells watch. It refuses whatever is the person's to record.
func (h *Held[S, E, T]) Pull(ctx context.Context, mark Mark, watch Watcher[S, E], events ...E) error {
	states := []S{h.state}
	for i, event := range events {
		if err := h.rules.admitWorker(states[i], event); err != nil {
			return err
		}
		if err := h.rules.admit(states[i], event); err != nil {
			return err
		}
		states = append(states, h.rules.apply(states[i], event))
	}
	mark.Events = len(events)
	if err := h.write(ctx, &mark, events); err != nil {
		return err
	}
	for i, event := range events {
		watch(states[i+1], event)
	}
	return nil
}

func (d *decider[S, E, T]) isPrivate(event E) bool { return d.private != nil && d.private(event) }

// dateByMarks gives each entry that a worker made the time at which it did.
func dateByMarks(entries []journal.Entry) error {
	for i, entry := range entries {
		if entry.Kind != markKind {
			continue
		}
		var mark Mark
		if err := json.Unmarshal(entry.Body, &mark); err != nil {
			return err
		}
		for j := max(0, i-mark.Events); j < i && !mark.At.IsZero(); j++ {
			entries[j].At = mark.At
		}
	}
	return nil
}
