package team

import (
	"context"
	"errors"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/team/remote"
	"github.com/landrail/landrail/internal/team/temporal"
)

// A link joins one job to its chain on the team's remote.
type link[S, E, T any] struct {
	follower[S, E, T]
	job      engine.Job[S, E, T]
	owner    owner[E]
	remote   *remote.Remote
	temporal config.Temporal
}

// connect reads the configuration and opens the job's stores. It makes no connection yet.
func (f follower[S, E, T]) connect(ctx context.Context, job engine.Job[S, E, T]) (*link[S, E, T], error) {
	user, teamRemote, err := f.client.openRemote(ctx)
	if err != nil {
		return nil, err
	}
	l := &link[S, E, T]{follower: f, job: job, remote: teamRemote, temporal: user.Temporal}
	l.owner, err = f.kind.Owner(ctx, job, teamRemote)
	return l, err
}

func (l *link[S, E, T]) subject() subject { return l.kind.Subject(l.job.Held.State()) }

func (l *link[S, E, T]) read(ctx context.Context) (*remote.Chain, error) {
	return l.remote.Read(ctx, remote.Runs, l.subject().chain)
}

// pull records what the workers have done since the last look, and returns the chain that it read.
func (l *link[S, E, T]) pull(ctx context.Context) (*remote.Chain, error) {
	chain, err := l.read(ctx)
	if err != nil {
		return nil, err
	}
	return chain, l.owner.Pull(ctx, chain)
}

// send pushes what was recorded here, unless the workers have it already.
func (l *link[S, E, T]) send(ctx context.Context) error {
	claimed := l.job.Held
	if claimed.Delegated() {
		return nil
	}
	wasAtWork := claimed.AtWork()
	if err := l.owner.Prepare(ctx); err != nil || wasAtWork && !claimed.AtWork() {
		return err
	}
	chain, err := l.read(ctx)
	if err != nil {
		return err
	}
	return l.owner.Send(ctx, chain)
}

// delegate sends the work, wakes the workers and, unless the job is detached, follows them.
func (l *link[S, E, T]) delegate(ctx context.Context) error {
	client, err := temporal.Dial(ctx, l.temporal, l.client.Env())
	if err != nil {
		return err
	}
	defer client.Close()
	if err := l.send(ctx); err != nil {
		return err
	}
	if err := client.Wake(ctx, l.subject().chain); err != nil {
		return fault.From(err).Then("%s", l.subject().resume)
	}
	if l.job.Detach {
		return nil
	}
	return l.follow(ctx, client)
}

// follow shows the workers' steps until they give the work back. It outlasts an absent remote.
func (l *link[S, E, T]) follow(ctx context.Context, client *temporal.Client) error {
	var tip, noted string
	pause, heard := firstFollowPause, time.Now()
	for l.job.Held.Delegated() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		pause = min(pause*5/4, lastFollowPause)

		var note string
		switch chain, err := l.pull(ctx); {
		case fault.Is(err, fault.RemoteUnreachable):
			note = "the workers may be further on: " + fault.From(err).Message
		case err != nil:
			return err
		case chain.Tip() != tip:
			tip, noted = chain.Tip(), ""
			pause, heard = firstFollowPause, time.Now()
		case time.Since(heard) > followSilence:
			heard = time.Now()
			note = l.explainSilence(ctx, client)
		}
		if l.job.Note != nil && note != "" && note != noted {
			noted = note
			l.job.Note(note)
		}
	}
	return nil
}

// explainSilence says why no step arrives, or returns "". It wakes work that Temporal has forgotten.
func (l *link[S, E, T]) explainSilence(ctx context.Context, client *temporal.Client) string {
	s := l.subject()
	switch wait := waitFor(ctx, client, s); {
	case wait == nil:
	case wait.For == engine.WaitResume:
		_ = client.Wake(ctx, s.chain) // the next round tries again
	default:
		return s.name + " waits " + wait.Message
	}
	return ""
}

// stop tells the worker to stop, pulls what it saved, and records the interruption on both sides.
func (l *link[S, E, T]) stop(ctx context.Context) error {
	claimed, s := l.job.Held, l.subject()
	client, unheard := temporal.Dial(ctx, l.temporal, l.client.Env())
	if unheard == nil {
		defer client.Close()
		unheard = client.Stop(ctx, s.chain)
	}
	for {
		chain, err := l.pull(ctx)
		switch {
		case !claimed.Delegated():
			return nil
		case fault.Is(err, fault.RemoteUnreachable):
			return fault.New(fault.RemoteUnreachable, "the stop of %s is not recorded: %w", s.name, err).
				ThenDo(fault.VerbStop.On(s.id))
		case unheard != nil && (err != nil || l.subject().pending): // a halt now would throw away the step's work
			const text = "the worker that has %s could not be told to stop: %w"
			return fault.New(fault.From(unheard).Code, text, s.name, unheard).ThenDo(fault.VerbStop.On(s.id))
		case err != nil: // A chain that cannot be trusted must not keep the person from the steps that they have.
			why := fault.From(err)
			halt := fault.New(why.Code, "%s was stopped without the workers' latest steps: %s", s.name, why.Message)
			return claimed.Halt(ctx, l.job.Watch, halt.Then("%s", s.giveUp))
		}
		// Once this push is on the remote, a worker that has not heard of the stop can push nothing more.
		if err := l.owner.Send(ctx, chain, claimed.Interruption()); !errors.Is(err, remote.ErrMoved) {
			return err
		}
	}
}
