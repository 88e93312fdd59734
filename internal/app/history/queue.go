package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// Predecessor reads the run that s follows, and refuses if a wait for it would be in vain.
func (svc *Service) Predecessor(ctx context.Context, s run.State) (run.State, error) {
	earlier, err := svc.Load(ctx, s.Follows)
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

// WaitOf says what a queued run waits for, or returns nil if it may start.
func (svc *Service) WaitOf(ctx context.Context, s run.State) (*report.Wait, error) {
	user, err := svc.User()
	if err != nil { // a slip in an edit must not fail every queued run
		return &report.Wait{
			For:     report.WaitConfiguration,
			Message: "for your configuration to be fixed: " + fault.From(err).Message,
			Next:    "landrail doctor",
		}, nil
	}
	now, err := svc.line(ctx, user.Queue)
	if err != nil {
		return nil, err
	}
	position := slices.Index(now.queued, s.Run)
	if position < 0 {
		return nil, fmt.Errorf("run %s is no longer in the queue", s.Run)
	}
	if wait, err := svc.heldBack(ctx, s, now); wait != nil || err != nil {
		return wait, err
	}
	// An earlier run has a claim on a place, unless something else holds it back.
	ahead, free := now.queued[:position], now.MaxRunning-now.running
	for _, id := range ahead {
		if free <= 0 {
			break
		}
		if now.suspended[id] {
			continue
		}
		other, err := svc.Engine().Load(ctx, id)
		if err != nil {
			return nil, err
		}
		if wait, err := svc.heldBack(ctx, other, now); wait == nil && err == nil { // its errors are for its own process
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
func (svc *Service) heldBack(ctx context.Context, s run.State, now line) (*report.Wait, error) {
	if s.Follows != "" {
		earlier, err := svc.Predecessor(ctx, s)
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
		!svc.raceHasBegun(ctx, s) {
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
	// suspended runs neither have a place nor claim one. They are looked for only if places are short.
	suspended map[string]bool
}

func (svc *Service) line(ctx context.Context, limits config.Queue) (line, error) {
	now := line{Queue: limits}
	runs, err := svc.Engine().Journal.Runs(
		ctx,
		journal.Filter{
			Statuses: []string{string(run.StatusQueued), string(run.StatusRunning), string(run.StatusReady)},
		},
	)
	slices.SortStableFunc(runs, func(a, b journal.Summary) int { return a.Updated.Compare(b.Updated) })
	var running []string
	for _, summary := range runs {
		switch status := run.Status(summary.Status); {
		case status == run.StatusReady:
			if summary.Kind == string(run.KindChange) {
				now.candidates++
			}
		case !svc.Engine().Held(summary.ID):
		case status == run.StatusQueued:
			now.queued = append(now.queued, summary.ID)
		default:
			running = append(running, summary.ID)
		}
	}
	if held := slices.Concat(running, now.queued); len(held) > limits.MaxRunning && svc.Engine().AnySuspended(held...) {
		now.suspended = map[string]bool{}
		for _, id := range held {
			now.suspended[id] = svc.Engine().AnySuspended(id)
		}
	}
	now.running = len(slices.DeleteFunc(running, func(id string) bool { return now.suspended[id] }))
	return now, err
}

// withWait adds to a queued run's report what it waits for.
func (svc *Service) withWait(ctx context.Context, s run.State, report *report.Report) *report.Report {
	if s.Status == run.StatusQueued {
		report.Waits, _ = svc.WaitOf(ctx, s) // after an error, the run has left the queue or is about to
	}
	if report.Waits != nil {
		report.Next = cmp.Or(report.Waits.Next, report.Next)
	}
	return report
}

// raceHasBegun reports whether a rival has left the queue. The others must not then wait for a decision, which
// would end them.
func (svc *Service) raceHasBegun(ctx context.Context, s run.State) bool {
	rivals, _ := svc.Rivals(ctx, s) // the run's report says so if they cannot be read
	return slices.ContainsFunc(rivals, func(rival run.State) bool { return rival.Steps > 0 })
}
