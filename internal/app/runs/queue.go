package runs

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// turnPoll is how often a queued run looks whether it may start.
const turnPoll = 400 * time.Millisecond

// TurnCommand is the hidden command of a detached process, which calls TakeTurn.
const TurnCommand = "take-turn"

// TakeTurn is the whole life of a detached process: it takes over the run whose
// lock it has inherited, waits until that may start, and works on it.
func (svc *Service) TakeTurn(ctx context.Context, id string, lock *os.File, options Options) (*report.Report, error) {
	state, err := svc.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	run, err := state.Adopt(ctx, id, lock)
	if err != nil {
		return nil, err
	}
	defer run.Release() //nolint:errcheck // closing a lock file loses nothing
	if err := svc.awaitTurn(ctx, run); err != nil {
		return svc.giveUp(ctx, run, err)
	}
	change := Change{Name: TurnCommand, Options: options, unattended: true}
	return svc.work(ctx, run, change, func(h *Held) error { return h.drive(ctx) })
}

// giveUp halts a detached run that could not begin its work.
func (svc *Service) giveUp(ctx context.Context, run *engine.Run, cause error) (*report.Report, error) {
	if err := run.Halt(ctx, unwatched{}.Event, cause); err != nil {
		return nil, errors.Join(cause, err)
	}
	svc.Announce(ctx, run.State().Run)
	return svc.History.Report(run.State()), nil
}

func (svc *Service) awaitTurn(ctx context.Context, claimed *engine.Run) error {
	ctx, release := claimed.Stoppable(ctx)
	defer release()
	for claimed.State().Status == run.StatusQueued {
		wait, err := svc.History.WaitOf(ctx, claimed.State())
		if wait != nil {
			select {
			case <-ctx.Done():
			case <-time.After(turnPoll):
			}
		} else if err == nil {
			err = svc.dequeue(ctx, claimed)
		}
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
	}
	return nil
}

// dequeue starts the run, unless another has taken its place since it looked.
func (svc *Service) dequeue(ctx context.Context, claimed *engine.Run) error {
	state, turn := claimed.State(), run.Dequeued{}
	if state.Follows != "" {
		earlier, err := svc.History.Predecessor(ctx, state)
		if err != nil {
			return err
		}
		repo, err := svc.Workspace(ctx, state.Terms)
		if err != nil {
			return err
		}
		base, err := repo.Resolve(ctx, "refs/heads/"+earlier.Landing.Branch)
		if err != nil {
			return err
		}
		turn.Base = &base
	}
	lock, err := svc.Engine().LockQueue(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if wait, err := svc.History.WaitOf(ctx, state); wait != nil || err != nil {
		return err
	}
	return claimed.Record(ctx, turn)
}

// takeAfter notes the run to follow. That run is read only when this one starts, as a dry run opens no journal.
func (r Request) takeAfter(terms *run.Terms) (notices []string, err error) {
	if r.After == "" {
		return nil, nil
	}
	terms.After = strings.TrimPrefix(r.After, "#")
	if !journal.RunIndex.Has(terms.After) {
		return nil, fault.New(fault.Usage, "--after takes a run's number, not %q", r.After).Then("landrail list")
	}
	if r.Base != "" || r.Dirty || r.InPlace || terms.Base.Plain {
		return nil, fault.New(fault.Usage,
			"--after starts from the branch on which that run lands, so it needs a repository, "+
				"and cannot go with --base, --dirty or --in-place").
			Then("landrail run --help")
	}
	return []string{
		"it starts once run " + terms.After + " has landed, and its base is then the tip of that branch",
	}, nil
}
