package team

import (
	"context"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/team/remote"
)

const (
	// A follower asks the remote less and less often while nothing happens.
	firstFollowPause, lastFollowPause = 200 * time.Millisecond, 2 * time.Second
	// followSilence is how long a follower hears nothing before it asks Temporal why.
	followSilence = 4 * time.Second
)

// A follower is the engine.Executor that gives work to the team's workers, and follows them as they do it.
type follower[S, E, T any] struct {
	client *Client
	kind   kind[S, E, T]
}

// A kind is all that a follower must know to tell runs from workflows.
type kind[S, E, T any] interface {
	Index() journal.Index
	Subject(S) subject
	Load(ctx context.Context, id string) (S, error)
	Claim(ctx context.Context, id string) (claimed *engine.Held[S, E, T], release func() error, err error)
	Owner(ctx context.Context, job engine.Job[S, E, T], teamRemote *remote.Remote) (owner[E], error)
}

// A subject is what a follower reads from the state of a run or a workflow.
type subject struct {
	// id is its number on this machine, and chain its id on the remote.
	id, chain string
	// name is how messages call it.
	name    string
	running bool
	// pending means that a step has begun and has no outcome yet.
	pending bool
	// awaited means that the workers must be told of its end, since its schedule skips ticks until then.
	awaited bool
	// resume is the command that wakes it. giveUp is the one for a record that cannot be trusted, or "".
	resume, giveUp string
}

// An owner is the person's end of one chain.
type owner[E any] interface {
	// Prepare does any step that must be done on this machine before the work is sent.
	Prepare(ctx context.Context) error
	// Send pushes what was recorded here since the last mark, and then records and pushes more.
	Send(ctx context.Context, chain *remote.Chain, more ...E) error
	// Pull records what the workers have added to the chain.
	Pull(ctx context.Context, chain *remote.Chain) error
}

// Detaches implements engine.Executor.
func (follower[S, E, T]) Detaches() bool { return true }

// Preflight skips the check, since a worker makes its own.
func (follower[S, E, T]) Preflight(func() error) (bool, error) { return false, nil }

// Busy implements engine.Executor.
func (f follower[S, E, T]) Busy(claimed *engine.Held[S, E, T]) *fault.Error {
	if !claimed.Delegated() {
		return nil
	}
	s := f.kind.Subject(claimed.State())
	return fault.New(fault.RunBusy, "the team's workers are working on %s", s.name).ThenDo(fault.VerbStop.On(s.id))
}

// Sync implements engine.Executor.
func (f follower[S, E, T]) Sync(ctx context.Context, job engine.Job[S, E, T]) error {
	if !job.Held.Delegated() {
		return nil
	}
	l, err := f.connect(ctx, job)
	if err == nil {
		_, err = l.pull(ctx)
	}
	return err
}

// Drive gives the work to the workers and, unless the job is detached, follows it until it halts.
func (f follower[S, E, T]) Drive(ctx context.Context, job engine.Job[S, E, T]) error {
	claimed := job.Held
	if !claimed.AtWork() {
		return f.conclude(ctx, job)
	}
	ctx, release := claimed.Stoppable(ctx)
	defer release()

	l, err := f.connect(ctx, job)
	if err == nil {
		err = l.delegate(ctx)
	}
	switch {
	case err != nil && claimed.AtWork() && !claimed.Delegated():
		return claimed.Halt(ctx, job.Watch, err)
	case ctx.Err() != nil:
		return f.Stop(context.WithoutCancel(ctx), job)
	}
	return err
}

// conclude tells the workers of an end that they wait for.
func (f follower[S, E, T]) conclude(ctx context.Context, job engine.Job[S, E, T]) error {
	s := f.kind.Subject(job.Held.State())
	if !s.awaited {
		return nil
	}
	l, err := f.connect(ctx, job)
	if err != nil {
		return err
	}
	if err := l.send(ctx); err != nil {
		return fault.New(fault.From(err).Code, "the workers have not been told that %s has halted: %w", s.name, err).
			Then("%s", s.resume)
	}
	return nil
}

// Stop ends the workers' work, and takes it back with what they saved.
func (f follower[S, E, T]) Stop(ctx context.Context, job engine.Job[S, E, T]) error {
	if !job.Held.Delegated() {
		return nil
	}
	l, err := f.connect(ctx, job)
	if err != nil {
		return err
	}
	return l.stop(ctx)
}
