package engine

import (
	"context"

	"github.com/landrail/landrail/internal/store/journal"
)

// An eventLog is where a Held keeps its events: the journal, or the Store of a Replica.
type eventLog[S, E any] interface {
	// Append keeps events, all or none, which led to state. records are the events encoded, and then any mark.
	Append(ctx context.Context, state S, events []E, records []journal.Record) error
	// Stoppable returns a context that also ends once someone asks for a stop through this log.
	Stoppable(ctx context.Context, state S) (context.Context, context.CancelFunc)
}

// inJournal returns a run with no events yet, which keeps them in the engine's journal.
func (d *decider[S, E, T]) inJournal(e *Engine, lock *fileLock) *Held[S, E, T] {
	return &Held[S, E, T]{rules: d, engine: e, lock: lock, log: journalLog[S, E, T]{rules: d, engine: e}}
}

type journalLog[S, E, T any] struct {
	rules  *decider[S, E, T]
	engine *Engine
}

func (l journalLog[S, E, T]) Append(ctx context.Context, state S, _ []E, records []journal.Record) error {
	now := l.rules.stand(state)
	ctx = context.WithoutCancel(ctx)
	err := l.engine.Journal.AppendToRun(ctx, l.rules.index, now.id, now.status, now.code(), records...)
	if err == nil && l.rules.tidy != nil {
		l.rules.tidy(l.engine.Dir(now.id), state)
	}
	return err
}

func (l journalLog[S, E, T]) Stoppable(ctx context.Context, state S) (context.Context, context.CancelFunc) {
	return l.engine.stoppable(ctx, l.rules.stand(state).id)
}

// A storeLog saves an intent at once, and all other events together with the next save.
type storeLog[S, E, T any] struct {
	rules   *decider[S, E, T]
	store   Store[S, E]
	unsaved []E
	saves   int
}

func (l *storeLog[S, E, T]) Append(ctx context.Context, state S, events []E, _ []journal.Record) error {
	if len(events) == 0 {
		return nil
	}
	if _, intent := l.rules.stepOf(events[len(events)-1]); intent {
		return l.save(ctx, state, events...)
	}
	l.unsaved = append(l.unsaved, events...)
	return nil
}

func (l *storeLog[S, E, T]) save(ctx context.Context, state S, events ...E) error {
	events = append(l.unsaved, events...)
	if len(events) == 0 {
		return nil
	}
	if err := l.store.Save(ctx, state, events); err != nil {
		return err
	}
	l.unsaved = nil
	l.saves++
	return nil
}

// Stoppable adds nothing, since a worker hears of a stop through its own context.
func (*storeLog[S, E, T]) Stoppable(ctx context.Context, _ S) (context.Context, context.CancelFunc) {
	return ctx, func() {}
}
