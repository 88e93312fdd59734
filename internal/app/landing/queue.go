package landing

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/landqueue"
)

// maxQueued is the most runs that one request may name.
const maxQueued = 1000

// queueRequest is how each run of a queue lands.
var queueRequest = Request{Commit: true, Rebase: true}

// A QueueRequest asks to commit several runs in order, each on the branch that it started from.
type QueueRequest struct {
	Runs []string
	// Accept first accepts each run. One whose acceptance is refused does not land.
	Accept bool
	// Detach records the queue and leaves the work to the background.
	Detach bool
	QueueOptions
}

// QueueOptions say who attends a queue.
type QueueOptions struct {
	// Progress may be nil, and may be a Narrator.
	Progress runs.Progress
	// Interactive lets a signer ask on the terminal.
	Interactive bool

	// announce has the notify command told how the queue ended.
	announce bool
}

// Accepted lists the accepted runs of this repository, oldest first.
func (svc *Service) Accepted(ctx context.Context) (ids []string, err error) {
	all, err := svc.Runs.History.List(ctx, false, 0)
	for _, summary := range slices.Backward(all) {
		if summary.Status == string(run.StatusAccepted) {
			ids = append(ids, summary.ID)
		}
	}
	return ids, err
}

// entries puts runs in the order in which they land. It refuses if one of them does not exist.
func (svc *Service) entries(ctx context.Context, ids []string) (entries []landqueue.Entry, err error) {
	if len(ids) > maxQueued || slices.Contains(ids, "") {
		return nil, fault.New(fault.Usage, "name up to %d runs, each by its number", maxQueued).Then("landrail list")
	}
	for _, id := range ids {
		state, err := svc.Runs.History.Load(ctx, id)
		if err != nil {
			return nil, err
		}
		entries = append(entries, landqueue.Entry{Run: state.Run, On: state.Terms.On})
	}
	return landqueue.InOrder(entries), nil
}

// accept accepts each entry's run, or notes why it could not.
func (svc *Service) accept(ctx context.Context, entries []landqueue.Entry) (notices []string, err error) {
	for i, entry := range entries {
		accepted, err := svc.Runs.Accept(ctx, entry.Run, "", "")
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			entries[i].Aside = fault.From(err)
		case !accepted.Refused:
			notices = append(notices, accepted.Notices...)
		case accepted.State != run.StatusLanded: // so the same command can be given again after an interrupt
			entries[i].Aside = accepted.Fault()
		}
	}
	return notices, nil
}

// AcceptMany accepts several runs. One that is refused does not stop the rest.
func (svc *Service) AcceptMany(ctx context.Context, ids []string) (*QueueReport, error) {
	entries, err := svc.entries(ctx, ids)
	if err != nil {
		return nil, err
	}
	notices, err := svc.accept(ctx, entries)
	if err != nil {
		return nil, err
	}
	return svc.reportQueue(ctx, landqueue.State{Entries: entries}, notices)
}

// PreviewMany says in which order runs would land, and changes nothing.
func (svc *Service) PreviewMany(ctx context.Context, ids []string) (*QueueReport, error) {
	entries, err := svc.entries(ctx, ids)
	if err != nil {
		return nil, err
	}
	const notice = "nothing was changed; --commit --rebase would merge, check and commit the accepted runs in this order"
	return svc.reportQueue(ctx, landqueue.State{Entries: entries}, []string{notice})
}

// LandMany lands runs through a new queue. One that cannot land steps aside, and the rest go on.
func (svc *Service) LandMany(ctx context.Context, request QueueRequest) (*QueueReport, error) {
	entries, err := svc.entries(ctx, request.Runs)
	if err != nil || len(entries) == 0 {
		return &QueueReport{Runs: []QueuedRun{}, Notices: []string{"no run is waiting to land"}}, err
	}
	var notices []string
	if request.Accept {
		if notices, err = svc.accept(ctx, entries); err != nil {
			return nil, err
		}
	}
	queue, err := svc.Engine().OpenLandingQueue(ctx, entries)
	if err != nil {
		return nil, err
	}
	if request.Detach {
		err = svc.detach(queue.ID)
	} else {
		queue, notices, err = svc.drive(ctx, queue.ID, request.QueueOptions, notices)
	}
	if err != nil {
		return nil, err
	}
	return svc.reportQueue(ctx, queue, notices)
}

// FinishQueue waits for any process that works on a queue, does what is left of it, and reports how it ended.
func (svc *Service) FinishQueue(ctx context.Context, id string, options QueueOptions) (*QueueReport, error) {
	if _, err := svc.OpenEngine(ctx); err != nil {
		return nil, err
	}
	options.announce = true
	queue, notices, err := svc.drive(ctx, id, options, nil)
	if err != nil {
		return nil, err
	}
	return svc.reportQueue(ctx, queue, notices)
}

// drive works on a queue until it halts, and adds what the landings had to say to notices.
func (svc *Service) drive(
	ctx context.Context,
	id string,
	options QueueOptions,
	notices []string,
) (landqueue.State, []string, error) {
	held, err := svc.Engine().ClaimLandingQueue(ctx, id, func() {
		narrate(options.Progress, "another landrail is working on queue %s, so this one waits for its end", id)
	})
	if err != nil {
		return landqueue.State{}, nil, err
	}
	hadEnded := held.State().Status == landqueue.Done
	if held.State().Status == landqueue.Stopped {
		err = held.Record(ctx, landqueue.Resumed{})
	}
	performer := &queuePerformer{svc: svc, options: options, notices: notices}
	if err == nil {
		err = held.Drive(ctx, performer, func(landqueue.State, landqueue.Event) {})
	}
	if options.announce && !hadEnded && ctx.Err() == nil {
		if err := svc.announce(ctx, held.State()); err != nil {
			performer.note([]string{"the notify command failed: " + err.Error()})
		}
	}
	return held.State(), performer.notices, errors.Join(err, held.Release())
}

// detach has another landrail work on a queue. All that it would print is in the journal.
func (svc *Service) detach(id string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	return proc.Detach([]string{self, "land", "--queue", id}, svc.Env(), svc.Dir(), null, null)
}
