package team

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/team/temporal"
)

// Placement implements engine.Observer. The workers are in the order in which they first did a step.
func (f follower[S, E, T]) Placement(ctx context.Context, state S) *engine.Placement {
	s := f.kind.Subject(state)
	placement := &engine.Placement{ID: s.chain, Workers: []string{}}
	marks, _ := f.client.Engine().Marks(context.WithoutCancel(ctx), s.id) // the state was made of the same entries
	for _, mark := range marks {
		if mark.Worker != "" && !slices.Contains(placement.Workers, mark.Worker) {
			placement.Workers = append(placement.Workers, mark.Worker)
		}
	}
	if err := f.client.lastAttempt(s.id).err; err != nil && s.running {
		placement.Stale = fault.From(err)
	}
	return placement
}

// Wait implements engine.Observer.
func (f follower[S, E, T]) Wait(ctx context.Context, state S) *engine.Wait {
	c, s := f.client, f.kind.Subject(state)
	if !s.running || c.lastAttempt(s.id).err != nil {
		return nil
	}
	user, err := c.User()
	if err != nil {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	client, err := temporal.Dial(limited, user.Temporal, c.Env())
	if err != nil {
		return waitForWorker("for Temporal at " + user.Temporal.Address + ", which does not answer")
	}
	defer client.Close()
	wait := waitFor(limited, client, s)
	if wait == nil || wait.For != engine.WaitResume {
		return wait
	}

	// Temporal also forgets work that has just halted, and has yet to hear of work that is being sent.
	c.attempts.Delete(s.id)
	f.refresh(ctx, s)
	if now, err := f.kind.Load(ctx, s.id); err != nil || !f.kind.Subject(now).running || c.Engine().Held(s.id) {
		return nil
	}
	return wait
}

// waitFor says why no worker has the subject's next step, or returns nil.
func waitFor(ctx context.Context, client *temporal.Client, s subject) *engine.Wait {
	status, err := client.Status(ctx, s.chain)
	switch {
	case err != nil, status.Held && s.pending:
		return nil
	case !status.Awake:
		const message = "for you to resume it: no worker has been told of it"
		return &engine.Wait{For: engine.WaitResume, Message: message, Next: s.resume}
	case status.HandedBack != "" && status.HandedBack != fault.Interrupted:
		return waitForWorker("for a worker that can serve it; the last one handed it back with " +
			string(status.HandedBack) + ", and its output says why")
	}
	if n, err := client.Workers(ctx); err == nil && n == 0 {
		return waitForWorker("for a worker; none is up, and `landrail worker` starts one")
	}
	if status.Untaken {
		return waitForWorker("for a worker to take its step; all are busy, or have just gone")
	}
	return nil
}

func waitForWorker(message string) *engine.Wait {
	return &engine.Wait{For: engine.WaitWorker, Message: message}
}
