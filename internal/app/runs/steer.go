package runs

import (
	"context"
	"fmt"
	"time"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/mail"
)

const (
	deliveryPoll = 100 * time.Millisecond
	// deliveryTimeout is how long Steer waits to see a working implementer get the note.
	deliveryTimeout = 20 * time.Second
)

// Steered says what has become of a steering note.
type Steered struct {
	// Run is the run's id.
	Run string `json:"run"`
	// Delivered means that the implementer has the note. Otherwise the note is kept for it.
	Delivered bool `json:"delivered"`
	// Notice says in words where the note is, and whether the budget is enough to act on it.
	Notice string `json:"notice"`
	// Next is the command to run next.
	Next string `json:"next"`
}

// Steer sends a note that becomes part of the run's goal. If an implementer is at work, it
// waits a little to see it delivered. It does not need the run, which another process may hold.
func (svc *Service) Steer(ctx context.Context, id, note string) (Steered, error) {
	state, err := svc.History.Load(ctx, id)
	if err != nil {
		return Steered{}, err
	}
	if err := state.MaySteer(); err != nil {
		return Steered{}, err
	}
	if err := svc.post(ctx, state, mail.Steer, note); err != nil {
		return Steered{}, err
	}
	if state.Status.AtWork() && svc.Engine().AnySuspended(state.Run) {
		return Steered{
			Run:    state.Run,
			Notice: "the run's process is suspended; the note is kept until the run continues",
			Next:   fault.VerbStatus.On(state.Run).String(),
		}, nil
	}
	// The note is sent, and the caller must learn of that.
	reading := context.WithoutCancel(ctx)
	for start := time.Now(); ; time.Sleep(deliveryPoll) {
		if state, err = svc.History.Load(reading, state.Run); err != nil {
			return Steered{}, err
		}
		thread, err := mail.Box{Journal: svc.Engine().Journal}.Thread(reading, state.Run)
		if err != nil {
			return Steered{}, err
		}
		steers := mail.Steers(thread)
		delivered := !steers[len(steers)-1].Unread
		if delivered || !deliveryIsNear(state) || ctx.Err() != nil || time.Since(start) > deliveryTimeout {
			return describeSteer(state, delivered), nil
		}
	}
}

// deliveryIsNear reports whether an implementer is about to get a note. A run that is between
// two steps counts too, because it may have read its mail for the last time and be about to halt.
func deliveryIsNear(s run.State) bool {
	if s.Status != run.StatusRunning {
		return false
	}
	return s.Pending == nil || s.Pending.Kind == run.Implement && (s.MayEndForNote() || !s.Implementing())
}

func describeSteer(s run.State, delivered bool) Steered {
	steered := Steered{Run: s.Run, Delivered: delivered, Next: fault.VerbDiff.On(s.Run).String()}
	calls := 2 // the implementer and the reviewer
	switch {
	case delivered && !s.Implementing():
		steered.Notice = "the implementer has your note"
		return steered
	case delivered:
		steered.Notice, calls = "the implementer has your note", 1
	case !s.Status.AtWork():
		steered.Notice = fmt.Sprintf(
			"the run is %s, so no implementer is at work; the note is kept until the run continues", s.Status)
		steered.Next = history.DeliverSteers(s).String()
		return steered
	case s.Implementing():
		steered.Notice = "the note is kept, and the implementer has not confirmed it yet"
	default:
		steered.Notice = "no implementer is at work just now; it gets the note before the run is ready"
		steered.Next = fault.VerbStatus.On(s.Run).String()
	}
	if more, short := s.ShortOfCalls(calls); short {
		steered.Notice += fmt.Sprintf(". The run has used %d of its %d calls, which may leave too few to finish",
			s.Spend.Calls, s.Terms.Budget.MaxCalls)
		if len(s.Terms.Race) == 0 {
			steered.Notice += fmt.Sprintf("; if it halts, `%s` continues it", more)
		}
	}
	return steered
}
