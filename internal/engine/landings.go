package engine

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strconv"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/suspended"
	"github.com/landrail/landrail/internal/run/landqueue"
	"github.com/landrail/landrail/internal/store/journal"
)

// landingsSubject, a slash and a queue's number are its subject in the journal.
const landingsSubject = "landings"

var landingQueues = &decider[landqueue.State, landqueue.Event, landqueue.Step]{
	index:       landingsSubject + "/",
	listCommand: "landrail land --all",
	apply:       landqueue.Apply,
	admit:       landqueue.Admit,
	next:        landqueue.Next,
	encode:      landqueue.Kinds.Encode,
	decode:      landqueue.Kinds.Decode,
	halt:        landqueue.Halt,
	begin:       func(step landqueue.Step) landqueue.Event { return landqueue.Began{Step: step} },
	stepOf: func(event landqueue.Event) (landqueue.Step, bool) {
		began, is := event.(landqueue.Began)
		return began.Step, is
	},
	stand: func(s landqueue.State) standing { return standing{id: s.ID, status: string(s.Status), fault: s.Fault} },
}

// A LandingQueue is held by this process until Release.
type LandingQueue = Held[landqueue.State, landqueue.Event, landqueue.Step]

// OpenLandingQueue records a new queue under the next free number, and does not hold it.
func (e *Engine) OpenLandingQueue(ctx context.Context, entries []landqueue.Entry) (landqueue.State, error) {
	earlier, err := e.Journal.SubjectsUnder(ctx, landingsSubject)
	if err != nil {
		return landqueue.State{}, err
	}
	for number := len(earlier) + 1; ; number++ {
		opened := landqueue.Opened{ID: strconv.Itoa(number), Entries: entries}
		kind, body, err := landqueue.Kinds.Encode(opened)
		if err != nil {
			return landqueue.State{}, err
		}
		first, err := e.Journal.AppendAfter(ctx, queueSubject(opened.ID), 0, journal.Record{Kind: kind, Body: body})
		if first || err != nil {
			return landqueue.Apply(landqueue.State{}, opened), err
		}
	}
}

// ClaimLandingQueue holds a queue. If another process has it, it calls waiting and waits.
func (e *Engine) ClaimLandingQueue(ctx context.Context, id string, waiting func()) (*LandingQueue, error) {
	_, err := landingQueues.fold(ctx, e, queueSubject(id)) // before id names a file
	if fault.Is(err, fault.RunNotFound) {
		return nil, fault.New(fault.RunNotFound, "there is no landing queue %q", id).Then("landrail land --all")
	} else if err != nil {
		return nil, err
	}
	lock, err := awaitLock(ctx, filepath.Join(e.LandingsDir(), id+".lock"), waiting)
	if err != nil {
		return nil, err
	}
	held := &LandingQueue{rules: landingQueues, engine: e, lock: lock, log: landingsLog{journal: e.Journal}}
	if held.state, err = landingQueues.fold(ctx, e, queueSubject(id)); err != nil {
		return nil, errors.Join(err, held.Release())
	}
	return held, nil
}

// LandingTurn waits until no other landing has the turn of the repository that key names, and takes it.
// It calls waiting if that takes more than a moment.
func (e *Engine) LandingTurn(ctx context.Context, key string, waiting func()) (io.Closer, error) {
	return awaitTurn(ctx, filepath.Join(e.LandingsDir(), "turn-"+key+".lock"), waiting)
}

// LandingsDir is the folder of the landings' locks.
func (e *Engine) LandingsDir() string { return filepath.Join(filepath.Dir(e.dir), landingsSubject) }

func queueSubject(id string) string { return landingsSubject + "/" + id }

func awaitLock(ctx context.Context, path string, waiting func()) (*fileLock, error) {
	moment, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	lock, err := pollLock(moment, path)
	if !errors.Is(err, context.DeadlineExceeded) {
		return lock, err
	}
	if pid := suspended.Holder(path); pid != 0 { // continuing it would land what the person has paused
		return nil, suspended.Refusal(pid, "this landing queue")
	}
	waiting()
	return pollLock(ctx, path)
}

// A landingsLog keeps a queue's events in the journal. Queues are never listed, so they have no index.
type landingsLog struct{ journal *journal.Journal }

func (l landingsLog) Append(
	ctx context.Context,
	state landqueue.State,
	_ []landqueue.Event,
	records []journal.Record,
) error {
	for _, record := range records { // a queue records one event at a time
		if err := l.journal.Append(context.WithoutCancel(ctx), queueSubject(state.ID), record); err != nil {
			return err
		}
	}
	return nil
}

// Stoppable adds nothing, since a person stops the run that is being checked.
func (landingsLog) Stoppable(ctx context.Context, _ landqueue.State) (context.Context, context.CancelFunc) {
	return ctx, func() {}
}
