package engine

import (
	"context"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
)

func (d *decider[S, E, T]) replay(
	ctx context.Context,
	e *Engine,
	id string,
	visit func(at time.Time, event E, state S),
) error {
	_, err := d.walk(ctx, e, id, visit, func() {})
	return err
}

// walk is replay that also tells of each mark, and reports whether one covers all the events.
func (d *decider[S, E, T]) walk(
	ctx context.Context,
	e *Engine,
	id string,
	visit func(time.Time, E, S),
	atMark func(),
) (marked bool, err error) {
	var entries []journal.Entry
	if d.index.Has(id) {
		if entries, err = e.Journal.Entries(ctx, id); err != nil {
			return false, err
		}
	}
	if len(entries) == 0 {
		return false, fault.New(fault.RunNotFound, "there is no run %q", id).Then("%s", d.whereToLook(id))
	}
	if err := dateByMarks(entries); err != nil {
		return false, err
	}
	var state S
	for i, entry := range entries {
		if entry.Kind == markKind {
			marked = true
			atMark()
			continue
		}
		event, err := d.decode(entry.Kind, entry.Body)
		if err != nil {
			return false, err
		}
		state, marked = d.apply(state, event), marked && d.isPrivate(event)
		if i == 0 && d.root != nil {
			root := d.root(&state)
			if *root, err = e.Journal.Whereabouts(ctx, *root, entry.Seq); err != nil {
				return false, err
			}
		}
		visit(entry.At, event, state)
	}
	return marked, nil
}

func (d *decider[S, E, T]) read(ctx context.Context, e *Engine, id string) (last S, marked bool, err error) {
	marked, err = d.walk(ctx, e, id, func(_ time.Time, _ E, state S) { last = state }, func() {})
	return last, marked, err
}

func (d *decider[S, E, T]) fold(ctx context.Context, e *Engine, id string) (S, error) {
	last, _, err := d.read(ctx, e, id)
	return last, err
}

// load reads a run as it stands. One whose process died reads as interrupted, unless a team has it.
func (d *decider[S, E, T]) load(ctx context.Context, e *Engine, id string) (state S, err error) {
	for range 2 { // it may have halted and been let go since it was read
		var marked bool
		state, marked, err = d.read(ctx, e, id)
		if err != nil || marked || !needsHolder(d.stand(state).status) || e.Held(id) {
			return state, err
		}
	}
	return d.apply(state, d.halt(state, context.Canceled)), nil
}

// list returns the runs that match, newest first, with statuses as load gives them.
func (d *decider[S, E, T]) list(ctx context.Context, e *Engine, filter journal.Filter) ([]journal.Summary, error) {
	filter.Index = d.index
	runs, err := e.Journal.Runs(ctx, filter)
	for i, run := range runs {
		if !needsHolder(run.Status) || e.Held(run.ID) {
			continue
		}
		state, err := d.load(ctx, e, run.ID)
		if err != nil {
			return nil, err
		}
		now := d.stand(state)
		runs[i].Status, runs[i].Code = now.status, now.code()
	}
	return runs, err
}

// whereToLook is the command that may show an id which this decider does not have.
func (d *decider[S, E, T]) whereToLook(id string) string {
	switch {
	case d.index.Has(id):
		return d.listCommand
	case journal.WorkflowIndex.Has(id):
		return "landrail task status " + id
	case journal.RunIndex.Has(id):
		return "landrail status " + id
	}
	return d.listCommand + ", or for a request: landrail inbox"
}
