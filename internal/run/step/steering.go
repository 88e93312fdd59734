package step

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/mail"
	"github.com/landrail/landrail/internal/run/prompt"
	"github.com/landrail/landrail/internal/run/sessions"
)

// steerPoll is how often an implementer's call looks for steering notes.
const steerPoll = 200 * time.Millisecond

// errSteered ends a call so that the next one can have a note in its prompt.
var errSteered = errors.New("steered")

// A steeringOperator is an Operator whose person can steer a run. A team's worker has none.
type steeringOperator interface {
	// steers returns all of a run's steering notes, oldest first.
	steers(ctx context.Context, runID string) ([]mail.Message, error)
	// markDelivered records that an implementer was given the first count of them.
	markDelivered(ctx context.Context, runID string, count int) error
}

func (o LocalOperator) steers(ctx context.Context, runID string) ([]mail.Message, error) {
	thread, err := o.Mail.Thread(ctx, runID)
	return mail.Steers(thread), err
}

func (o LocalOperator) markDelivered(ctx context.Context, runID string, count int) error {
	return o.Mail.MarkDelivered(ctx, runID, count)
}

// TakeIn returns an event for each steering note that the run has not taken from its mail yet.
func (p *Performer) TakeIn(ctx context.Context, state run.State) (events []run.Event, err error) {
	operator, steerable := p.deps.Operator.(steeringOperator)
	if !steerable || state.Terms.Kind != run.KindChange {
		return nil, nil
	}
	notes, err := operator.steers(context.WithoutCancel(ctx), state.Run)
	for _, note := range notes[min(len(state.Steers), len(notes)):] {
		events = append(events, run.Steered{Note: note.Text})
	}
	return events, err
}

// recordSteers takes in the notes that came during a call, so that they belong to the tree that it leaves.
func (p *Performer) recordSteers(ctx context.Context, state run.State, record func(run.Event) error) {
	// Whatever fails here is tried again, and reported, before the next step.
	events, _ := p.TakeIn(ctx, state)
	for _, event := range events {
		if record(event) != nil {
			return
		}
	}
}

// A steering brings the person's notes to one call of the implementer.
type steering struct {
	performer *Performer
	operator  steeringOperator
	state     run.State
	live      runner.LiveInput // nil if the CLI takes nothing but its prompt
	endCall   context.CancelCauseFunc
	// known counts the notes that are in the prompt or were sent live, and marked those recorded as delivered.
	known, marked int

	mu   sync.Mutex
	told []string // the notes that were sent live
}

// steer watches for notes during the pending call, if that is an implementer's. The call must use the
// returned context. Afterwards, finish completes its event, and returns the error that is left.
func (p *Performer) steer(
	ctx context.Context,
	state run.State,
	call *runner.Call,
) (_ context.Context, finish func(*run.Called, error) error) {
	operator, steerable := p.deps.Operator.(steeringOperator)
	if !steerable || state.Pending.Kind != run.Implement {
		return ctx, func(_ *run.Called, err error) error { return err }
	}
	call.Live = runner.NewLiveInput(call.Profile)
	calling, endCall := context.WithCancelCause(ctx)
	s := &steering{
		performer: p, operator: operator, state: state, live: call.Live, endCall: endCall, known: len(state.Steers),
	}
	if store, kept := call.Sessions.(sessions.Store); kept {
		store.Told = s.toldLive // so that the session is dropped if one of them is withdrawn
		call.Sessions = store
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.watch(calling)
	}()
	return calling, func(called *run.Called, err error) error {
		endCall(nil)
		<-done
		s.markDelivered(context.WithoutCancel(ctx))
		called.Heard = s.delivered()
		if err != nil && ctx.Err() == nil && errors.Is(context.Cause(calling), errSteered) {
			called.EndedForNote = true
			return nil
		}
		return err
	}
}

func (s *steering) watch(ctx context.Context) {
	ticker := time.NewTicker(steerPoll)
	defer ticker.Stop()
	for {
		s.markDelivered(ctx)
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// A call that could not be continued is left to finish, and the note stays open.
		if needsNewCall := s.deliver(ctx); needsNewCall && s.state.MayEndForNote() {
			s.endCall(errSteered)
		}
	}
}

// deliver sends new notes live, and reports whether a note can only reach a new call.
func (s *steering) deliver(ctx context.Context) (needsNewCall bool) {
	notes, _ := s.operator.steers(ctx, s.state.Run) // mail that stays unreadable halts the run after this step
	if s.live == nil {
		return len(notes) > s.known
	}
	for ; s.known < len(notes); s.known++ {
		s.mu.Lock()
		s.told = append(s.told, notes[s.known].Text)
		s.mu.Unlock()
		s.live.Send(s.performer.deps.Redactor.String(prompt.LiveNote(notes[s.known].Text)), time.Now())
	}
	return s.live.Hurry(time.Now())
}

func (s *steering) toldLive() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.told)
}

// delivered counts the notes that are in the prompt, or that the model has had since.
func (s *steering) delivered() int {
	if s.live == nil {
		return len(s.state.Steers)
	}
	return len(s.state.Steers) + s.live.Answered()
}

// markDelivered tells the person who waits for it. The run itself goes by the call's event.
func (s *steering) markDelivered(ctx context.Context) {
	if count := s.delivered(); count > s.marked && s.operator.markDelivered(ctx, s.state.Run, count) == nil {
		s.marked = count
	}
}
