package team

import (
	"cmp"
	"context"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/team/remote"
)

// unmarked returns the checkpoints that follow the last mark of a run or a workflow in the journal.
func unmarked(ctx context.Context, e *engine.Engine, id string, chain *remote.Chain) ([]remote.Checkpoint, error) {
	marks, err := e.Marks(ctx, id)
	if err != nil {
		return nil, err
	}
	if len(marks) == 0 {
		return chain.Checkpoints, nil
	}
	last := marks[len(marks)-1].Checkpoint
	i := slices.IndexFunc(chain.Checkpoints, func(point remote.Checkpoint) bool { return point.Commit == last })
	if i < 0 {
		return nil, fault.New(fault.CheckpointInvalid,
			"the team's remote does not have checkpoint %.12s of %s", last, chain.ID).
			Then("check team.remote in your config.yaml")
	}
	return chain.Checkpoints[i+1:], nil
}

// markOf is the journal's note of a worker's checkpoint.
func markOf(point remote.Checkpoint) engine.Mark {
	return engine.Mark{
		Checkpoint: point.Commit,
		Worker:     point.Signer.Principal,
		Key:        point.Signer.Fingerprint,
		At:         point.Time,
	}
}

// unsent drops from events those that the unmarked checkpoints already hold, as
// they do after a crash between a push and its mark. It refuses any other checkpoint.
func unsent(
	ctx context.Context,
	e *engine.Engine,
	id string,
	chain *remote.Chain,
	events []remote.Event,
) ([]remote.Event, error) {
	points, err := unmarked(ctx, e, id, chain)
	if err != nil {
		return nil, err
	}
	same := func(a, b remote.Event) bool { return a.Kind == b.Kind && slices.Equal(a.Body, b.Body) }
	for _, point := range points {
		n := len(point.Events)
		if n > len(events) || !slices.EqualFunc(point.Events, events[:n], same) {
			return nil, fault.New(fault.CheckpointInvalid,
				"the record on the team's remote has gone another way than this machine's, at checkpoint %.12s by %s",
				point.Commit, point.Signer.Principal).
				Then("landrail run GOAL")
		}
		events = events[n:]
	}
	return events, nil
}

// unshared returns what was recorded here since the last mark, and then more.
func unshared[S, E, T any](ctx context.Context, held *engine.Held[S, E, T], more []E) (events []E, err error) {
	changes, err := held.Unshared(ctx)
	for _, change := range changes {
		events = append(events, change.Event)
	}
	return append(events, more...), err
}

// pullCheckpoints records the events that localise makes of each checkpoint, while the work is delegated.
func pullCheckpoints[S, E, T any](
	ctx context.Context,
	held *engine.Held[S, E, T],
	points []remote.Checkpoint,
	watch engine.Watcher[S, E],
	localise func(remote.Checkpoint) ([]E, error),
) error {
	for _, point := range points {
		if !held.Delegated() {
			break
		}
		events, err := localise(point)
		if err == nil {
			err = held.Pull(ctx, markOf(point), watch, events...)
		}
		if err != nil {
			return cmp.Or(ctx.Err(), Blame(point, err))
		}
	}
	return nil
}
