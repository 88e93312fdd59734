// Package team has other machines do the steps of runs and workflows. It holds the executors and the scheduler
// of the person who starts the work, and the worker that does it.
//
// Each piece of work has a chain of signed checkpoints on the team's git remote. The person writes to it only
// until the work is delegated, and workers only while it is, so the journal and the chain hold the same events.
package team

import (
	"cmp"
	"context"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/team/remote"
)

const (
	// savePause is the wait between a worker's attempts to save what a step has done.
	savePause = 2 * time.Second
	// lastSave bounds the one attempt of a worker that is told to stop.
	lastSave = 45 * time.Second
)

// Encode turns a decider's events into a checkpoint's.
func Encode[E any](encode func(E) (string, []byte, error), events ...E) ([]remote.Event, error) {
	encoded := make([]remote.Event, len(events))
	for i, event := range events {
		var err error
		encoded[i].Kind, encoded[i].Body, err = encode(event)
		if err != nil {
			return nil, err
		}
	}
	return encoded, nil
}

// Decode reverses Encode.
func Decode[E any](decode func(string, []byte) (E, error), events []remote.Event) ([]E, error) {
	decoded := make([]E, len(events))
	for i, event := range events {
		var err error
		decoded[i], err = decode(event.Kind, event.Body)
		if err != nil {
			return nil, err
		}
	}
	return decoded, nil
}

// fold gives a worker's replica the whole chain. Its owner is the key that began it.
func fold[S, E, T any](replica engine.Replica[S, E, T], chain *remote.Chain) error {
	return foldFor("", replica, chain)
}

// foldFor is fold for the owner with that fingerprint, on whose behalf another may have begun the chain.
func foldFor[S, E, T any](owner string, replica engine.Replica[S, E, T], chain *remote.Chain) error {
	for i, point := range chain.Checkpoints {
		byOwner := i == 0 || point.Signer.Fingerprint == cmp.Or(owner, chain.Checkpoints[0].Signer.Fingerprint)
		for _, event := range point.Events {
			if err := replica.Fold(byOwner, journal.Record{Kind: event.Kind, Body: event.Body}); err != nil {
				return Blame(point, err)
			}
		}
	}
	return nil
}

// Blame says whose checkpoint was refused.
func Blame(point remote.Checkpoint, err error) error {
	why := fault.From(err)
	code := why.Code
	if code == fault.Internal { // the deciders give no code to an event out of order
		code = fault.CheckpointInvalid
	}
	return fault.New(code, "checkpoint %.12s, signed by %s, is refused: %w", point.Commit, point.Signer.Principal, err).
		Then("%s", why.Next)
}

// Save is Append for a worker. What a step has done is paid for, so it waits for
// an absent remote, and is tried once more after ctx has ended. An intent is not.
func Save(ctx context.Context, remote *remote.Remote, chain *remote.Chain, entry remote.Entry, intent bool) error {
	for ctx.Err() == nil {
		attempt, cancel := withGrace(ctx)
		err := remote.Append(attempt, chain, entry)
		cancel()
		if intent || !fault.Is(err, fault.RemoteUnreachable) {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(savePause):
		}
	}
	if intent {
		return ctx.Err()
	}
	attempt, cancel := withGrace(ctx)
	defer cancel()
	return remote.Append(attempt, chain, entry)
}

// withGrace returns a context that ends lastSave after ctx does.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	uncancelled, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(lastSave, cancel) })
	return uncancelled, func() {
		stop()
		cancel()
	}
}
