package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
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
func (a *App) TakeTurn(ctx context.Context, id string, lock *os.File, progress Progress) (*report.Report, error) {
	state, err := a.state(ctx)
	if err != nil {
		return nil, err
	}
	run, err := state.Adopt(ctx, id, lock)
	if err != nil {
		return nil, err
	}
	defer run.Release() //nolint:errcheck // closing a lock file loses nothing
	if err := a.awaitTurn(ctx, run); err != nil {
		return a.giveUp(ctx, run, err)
	}
	return a.work(ctx, run, TurnCommand, progress, func(h *held) error { return h.drive(ctx) })
}

// giveUp halts a detached run that could not begin its work.
func (a *App) giveUp(ctx context.Context, run *engine.Run, cause error) (*report.Report, error) {
	if err := run.Halt(ctx, Detached.Event, cause); err != nil {
		return nil, errors.Join(cause, err)
	}
	a.announce(ctx, run.State().Run)
	return a.report(run.State()), nil
}

func (a *App) awaitTurn(ctx context.Context, claimed *engine.Run) error {
	ctx, release := claimed.Stoppable(ctx)
	defer release()
	for claimed.State().Status == run.StatusQueued {
		wait, err := a.waitOf(ctx, claimed.State())
		if wait != nil {
			select {
			case <-ctx.Done():
			case <-time.After(turnPoll):
			}
		} else if err == nil {
			err = a.dequeue(ctx, claimed)
		}
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
	}
	return nil
}

// dequeue starts the run, unless another has taken its place since it looked.
func (a *App) dequeue(ctx context.Context, claimed *engine.Run) error {
	state, turn := claimed.State(), run.Dequeued{}
	if state.Follows != "" {
		earlier, err := a.predecessor(ctx, state)
		if err != nil {
			return err
		}
		repo, err := a.workspace(ctx, state.Terms)
		if err != nil {
			return err
		}
		base, err := repo.Resolve(ctx, "refs/heads/"+earlier.Landing.Branch)
		if err != nil {
			return err
		}
		turn.Base = &base
	}
	lock, err := a.engine.LockQueue(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if wait, err := a.waitOf(ctx, state); wait != nil || err != nil {
		return err
	}
	return claimed.Record(ctx, turn)
}

// predecessor reads the run that s follows, and refuses if a wait for it would be in vain.
func (a *App) predecessor(ctx context.Context, s run.State) (run.State, error) {
	earlier, err := a.load(ctx, s.Follows)
	if err != nil {
		return earlier, err
	}
	if earlier.Terms.Root != s.Terms.Root {
		return earlier, fault.New(fault.Usage, "run %s is of another repository, %s", earlier.Run, earlier.Terms.Root).
			Then("landrail list")
	}
	if why := earlier.MayBeFollowed(); why != nil {
		return earlier, why
	}
	return earlier, nil
}

// waitOf says what a queued run waits for, or returns nil if it may start.
func (a *App) waitOf(ctx context.Context, s run.State) (*report.Wait, error) {
	user, err := config.LoadUser(a.paths)
	if err != nil { // a slip in an edit must not fail every queued run
		return &report.Wait{
			For:     report.WaitConfiguration,
			Message: "for your configuration to be mended: " + fault.From(err).Message,
			Next:    "landrail doctor",
		}, nil
	}
	now, err := a.line(ctx, user.Queue)
	if err != nil {
		return nil, err
	}
	position := slices.Index(now.queued, s.Run)
	if position < 0 {
		return nil, fmt.Errorf("run %s is no longer in the queue", s.Run)
	}
	if wait, err := a.heldBack(ctx, s, now); wait != nil || err != nil {
		return wait, err
	}
	// An earlier run has a claim on a place, unless something else holds it back.
	ahead, free := now.queued[:position], now.MaxRunning-now.running
	for _, id := range ahead {
		if free <= 0 {
			break
		}
		other, err := a.engine.Load(ctx, id)
		if err != nil {
			return nil, err
		}
		if wait, err := a.heldBack(ctx, other, now); wait == nil && err == nil { // its errors are for its own process
			free--
		}
	}
	if free > 0 {
		return nil, nil
	}
	return &report.Wait{
		For: report.WaitPlace,
		Message: fmt.Sprintf("for a place: %d at work (queue.max_running is %d), %d queued before it",
			now.running, now.MaxRunning, len(ahead)),
	}, nil
}

// heldBack says what a run would wait for even if there were a place.
func (a *App) heldBack(ctx context.Context, s run.State, now line) (*report.Wait, error) {
	if s.Follows != "" {
		earlier, err := a.predecessor(ctx, s)
		if err != nil {
			return nil, err
		}
		if earlier.Status != run.StatusLanded {
			return &report.Wait{
				For:     report.WaitPredecessor,
				Message: fmt.Sprintf("for run %s to land; it is %s", earlier.Run, earlier.Status),
				Next:    report.NextCommand(earlier),
			}, nil
		}
	}
	if s.Steps == 0 && s.Terms.Kind == run.KindChange && now.candidates >= now.MaxCandidates &&
		!a.raceHasBegun(ctx, s) {
		return &report.Wait{
			For: report.WaitDecisions,
			Message: fmt.Sprintf("for you to decide on %s (queue.max_candidates is %d)",
				run.Count(now.candidates, "candidate", "candidates"), now.MaxCandidates),
			Next: "landrail inbox",
		}, nil
	}
	return nil, nil
}

// A line is the queue at one moment. A run whose process has died is not in it.
type line struct {
	config.Queue
	running    int
	queued     []string // in the order in which they joined
	candidates int
}

func (a *App) line(ctx context.Context, limits config.Queue) (line, error) {
	now := line{Queue: limits}
	runs, err := a.engine.Journal.Runs(
		ctx,
		journal.Filter{
			Statuses: []string{string(run.StatusQueued), string(run.StatusRunning), string(run.StatusReady)},
		},
	)
	slices.SortStableFunc(runs, func(a, b journal.Summary) int { return a.Updated.Compare(b.Updated) })
	for _, summary := range runs {
		switch status := run.Status(summary.Status); {
		case status == run.StatusReady:
			if summary.Kind == string(run.KindChange) {
				now.candidates++
			}
		case !a.engine.Held(summary.ID):
		case status == run.StatusQueued:
			now.queued = append(now.queued, summary.ID)
		default:
			now.running++
		}
	}
	return now, err
}

// withWait adds to a queued run's report what it waits for.
func (a *App) withWait(ctx context.Context, s run.State, report *report.Report) *report.Report {
	if s.Status == run.StatusQueued {
		report.Waits, _ = a.waitOf(ctx, s) // after an error, the run has left the queue or is about to
	}
	if report.Waits != nil {
		report.Next = cmp.Or(report.Waits.Next, report.Next)
	}
	return report
}

// takeAfter notes the run to follow. That run is read only when this one starts, as a dry run opens no journal.
func (r RunRequest) takeAfter(terms *run.Terms) (notices []string, err error) {
	if r.After == "" {
		return nil, nil
	}
	terms.After = strings.TrimPrefix(r.After, "#")
	if !journal.RunIndex.Has(terms.After) {
		return nil, fault.New(fault.Usage, "--after takes a run's number, not %q", r.After).Then("landrail list")
	}
	if r.Base != "" || r.Dirty || r.InPlace || terms.Base.Plain {
		return nil, fault.New(fault.Usage, "--after starts from the branch on which that run lands, so it needs a repository, and cannot go with --base, --dirty or --in-place").
			Then("landrail run --help")
	}
	return []string{
		"it starts once run " + terms.After + " has landed, and its base is then the tip of that branch",
	}, nil
}
