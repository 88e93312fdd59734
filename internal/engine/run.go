package engine

import (
	"context"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// titleLength bounds the part of a goal that lists show, in characters.
const titleLength = 120

var runs = &decider[run.State, run.Event, run.Step]{
	index: journal.RunIndex, listCommand: "landrail list --all",
	apply: run.Apply, admit: run.Admit, next: run.Next, encode: run.Encode, decode: run.Decode, halt: haltRun,
	begin: func(step run.Step) run.Event { return run.Began{Step: step} },
	stepOf: func(event run.Event) (run.Step, bool) {
		began, is := event.(run.Began)
		return began.Step, is
	},
	stand: func(s run.State) standing { return standing{id: s.Run, status: string(s.Status), fault: s.Fault} },

	root:     func(s *run.State) *string { return &s.Terms.Root },
	tidy:     dropSessions,
	byWorker: run.ByWorker,
	private: func(event run.Event) bool {
		_, refused := event.(run.Refused)
		return refused
	},
}

// A Run is a coding run, held by this process until Release.
type Run struct {
	*Held[run.State, run.Event, run.Step]
}

// Start records a new run and holds it.
func (e *Engine) Start(ctx context.Context, terms run.Terms) (*Run, error) {
	return e.begin(ctx, terms, run.StatusRunning)
}

// Enqueue is Start for a run that waits for its turn.
func (e *Engine) Enqueue(ctx context.Context, terms run.Terms) (*Run, error) {
	return e.begin(ctx, terms, run.StatusQueued)
}

func summaryOf(terms run.Terms, status run.Status) journal.Summary {
	title, _, _ := strings.Cut(terms.Goal, "\n")
	if runes := []rune(title); len(runes) > titleLength {
		title = string(runes[:titleLength]) + "…"
	}
	return journal.Summary{
		Kind:   string(terms.Kind),
		Root:   terms.Root,
		Title:  title,
		Goal:   terms.Goal,
		Status: string(status),
	}
}

func (e *Engine) begin(ctx context.Context, terms run.Terms, status run.Status) (*Run, error) {
	held, err := runs.start(ctx, e, summaryOf(terms, status), func(id string) run.Event {
		return run.Started{Run: id, Terms: terms, Queued: status == run.StatusQueued}
	})
	if err != nil {
		return nil, err
	}
	return &Run{Held: held}, nil
}

// Claim holds a run, or refuses because another process does.
func (e *Engine) Claim(ctx context.Context, id string) (*Run, error) {
	held, err := runs.claim(ctx, e, id)
	if err != nil {
		return nil, err
	}
	return &Run{Held: held}, nil
}

// Load reads a run as it stands. One whose process died reads as stopped.
func (e *Engine) Load(ctx context.Context, id string) (run.State, error) {
	return runs.load(ctx, e, id)
}

// List returns the runs that match, newest first, with statuses as Load gives them.
func (e *Engine) List(ctx context.Context, filter journal.Filter) ([]journal.Summary, error) {
	return runs.list(ctx, e, filter)
}

// Replay tells visit each of a run's events, with its time and the state that it led to.
func (e *Engine) Replay(
	ctx context.Context,
	id string,
	visit func(at time.Time, event run.Event, state run.State),
) error {
	return runs.replay(ctx, e, id, visit)
}

// Settle saves the edits that a killed process left behind, and records that
// the run is stopped. It does none of the run's work.
func (r *Run) Settle(ctx context.Context, performer Performer[run.State, run.Event, run.Step]) error {
	if r.state.Unsaved() && r.state.Status != run.StatusRejected {
		rescue := run.Next(r.state).(run.Began)
		if err := r.Step(ctx, performer, func(run.State, run.Event) {}, rescue.Step); err != nil {
			return err
		}
	}
	if !r.state.Status.AtWork() {
		return nil
	}
	return r.Record(ctx, r.Interruption())
}

func haltRun(s run.State, cause error) run.Event {
	why := *fault.From(cause)
	if why.Code == fault.Interrupted {
		stopped := fault.New(fault.Interrupted, "run %s was interrupted; any edits are kept", s.Run).
			ThenDo(fault.VerbResume.On(s.Run))
		return run.Halted{Status: run.StatusStopped, Fault: stopped}
	}
	if why.Next == "" {
		why.Next = "landrail resume " + s.Run
	}
	return run.Halted{Status: run.StatusFailed, Fault: &why}
}
