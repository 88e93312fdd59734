package engine

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/follow"
	"github.com/landrail/landrail/internal/store/journal"
)

// followPrefix and the number of the run that opened a pull request make the id of its following. That is found
// through the run, and so is in no list.
const followPrefix = "f"

var follows = &decider[follow.State, follow.Event, follow.Step]{
	index:       followPrefix,
	listCommand: "landrail list --all",
	apply:       follow.Apply,
	admit:       follow.Admit,
	next:        follow.Next,
	encode:      follow.Kinds.Encode,
	decode:      follow.Kinds.Decode,
	halt:        follow.Halt,
	begin:       func(step follow.Step) follow.Event { return follow.Began{Step: step} },
	stepOf: func(event follow.Event) (follow.Step, bool) {
		began, is := event.(follow.Began)
		return began.Step, is
	},
	stand: func(s follow.State) standing {
		now := standing{id: followPrefix + s.Origin, status: "idle", fault: s.Fault}
		if s.Working {
			now.status = running
		}
		return now
	},
}

// A Following is what has been done about a pull request's feedback, held by this process until Release.
type Following struct {
	*Held[follow.State, follow.Event, follow.Step]
}

// ClaimFollowing holds the following of the request that a run opened, and begins it if need be. It waits for
// another process that holds it, until ctx ends.
func (e *Engine) ClaimFollowing(ctx context.Context, origin string) (Following, error) {
	id := followPrefix + origin
	if !follows.index.Has(id) {
		return Following{}, fault.New(fault.RunNotFound, "there is no run %q", origin).Then("%s", follows.listCommand)
	}
	lock, err := e.hold(ctx, id)
	for fault.Is(err, fault.RunBusy) && ctx.Err() == nil {
		lock, err = e.hold(ctx, id)
	}
	if err != nil {
		return Following{}, err
	}
	held := follows.inJournal(e, lock)
	held.log = followLog{journal: e.Journal, id: id}
	held.state, err = follows.fold(ctx, e, id)
	if fault.Is(err, fault.RunNotFound) {
		err = held.Record(ctx, follow.Started{Origin: origin, Key: rand.Text()})
	}
	if err != nil {
		return Following{}, errors.Join(err, held.Release())
	}
	return Following{Held: held}, nil
}

// A followLog keeps events in the journal, with no row in an index. They are recorded one at a time.
type followLog struct {
	journal *journal.Journal
	id      string
}

func (l followLog) Append(ctx context.Context, _ follow.State, _ []follow.Event, records []journal.Record) error {
	if len(records) != 1 {
		return errors.New("a following records one event at a time")
	}
	return l.journal.Append(context.WithoutCancel(ctx), l.id, records[0])
}

// Stoppable adds nothing, since every step is brief.
func (followLog) Stoppable(ctx context.Context, _ follow.State) (context.Context, context.CancelFunc) {
	return ctx, func() {}
}
