package report

import (
	"slices"
	"time"

	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/store/journal"
)

// A Moment is one step or decision in a run's history.
type Moment struct {
	At    time.Time `json:"at"`
	What  string    `json:"what"`
	Agent string    `json:"agent,omitempty"`
	// Model is the one that the agent's CLI reported.
	Model   string  `json:"model,omitempty"`
	OK      bool    `json:"ok"`
	Seconds float64 `json:"seconds,omitempty"`
	Detail  string  `json:"detail,omitempty"`

	// Unfinished means that the step began and has no outcome yet.
	Unfinished bool `json:"-"`
	// Step is the step's number, which names its logs. It is 0 for a decision.
	Step int `json:"-"`

	inconclusive bool // the step did its work, and showed nothing for or against the change
	warns        bool // the step did its work, and what it found deserves a warning
}

// Name returns what a screen calls the step or decision.
func (m Moment) Name() string { return StepName(m.What) }

// Severity says how the moment bears on the change.
func (m Moment) Severity() Severity {
	switch {
	case m.Unfinished, m.inconclusive:
		return Neutral
	case m.warns:
		return Warning
	case m.OK:
		return Good
	}
	return Bad
}

// Mark returns the sign that shows the moment's outcome without colour.
func (m Moment) Mark() string {
	if m.Unfinished {
		return "…"
	}
	return m.Severity().Mark()
}

// A Timeline gathers a run's moments from its events.
type Timeline struct {
	moments []Moment
	pending *run.Step // the step of the last moment, until it ends
}

// Visit takes the run's next event, with the state after it.
func (t *Timeline) Visit(at time.Time, event run.Event, state run.State) {
	if began, ok := event.(run.Began); ok {
		t.begin(at, began.Step, state.Steps)
	} else if called, ok := event.(run.Called); ok && called.Seat != nil && t.pending != nil {
		t.endSeat(at, called, state)
	} else if what, ok, detail := DescribeDecision(event, state); what != "" {
		t.moments = append(t.moments, Moment{At: at, What: what, OK: ok, Detail: detail})
		t.pending = nil
	} else if t.pending != nil && !run.WithinStep(event) {
		t.end(at, event, state)
	}
}

func (t *Timeline) begin(at time.Time, began run.Step, number int) {
	t.pending = nil
	if began.Kind == run.Prepare {
		return
	}
	t.pending = &began
	t.moments = append(t.moments, Moment{
		At:         at,
		What:       began.Label(),
		Agent:      began.Agent,
		Detail:     "not finished",
		Unfinished: true,
		Step:       number,
	})
}

func (t *Timeline) end(at time.Time, event run.Event, state run.State) {
	found, _ := StepOutcome(*t.pending, event, state)
	t.pending = nil
	moment := &t.moments[len(t.moments)-1]
	moment.OK, moment.Detail = found.OK, found.Detail
	moment.Unfinished = false
	moment.inconclusive = found.Severity == Neutral
	moment.warns = found.Severity == Warning
	moment.Seconds = at.Sub(moment.At).Round(time.Millisecond).Seconds()
	if called, ok := event.(run.Called); ok {
		moment.Model = called.Outcome.Model
	}
}

// endSeat gives the moment of a panel's step to the reviewer that has ended, and opens another for the rest.
func (t *Timeline) endSeat(at time.Time, called run.Called, state run.State) {
	moment := &t.moments[len(t.moments)-1]
	moment.Agent = called.Seat.Agent
	began := moment.At
	t.end(at, called, state)
	if state.Pending != nil {
		t.begin(began, state.Pending.For(state.AwaitedSeats()[0]), state.Steps)
	}
}

// With returns the moments, oldest first, with the run's questions among them.
func (t *Timeline) With(questions []journal.Question) []Moment {
	moments := slices.Clone(t.moments)
	for _, q := range questions {
		moment := Moment{At: q.Asked, What: q.Kind, Agent: q.Agent, OK: q.Answer == step.Allow}
		answer := "not answered"
		if q.Answer != "" {
			answer, moment.Seconds = q.Answer, q.Closed.Sub(q.Asked).Round(time.Millisecond).Seconds()
		}
		moment.Detail = q.ID + " " + answer + ": " + q.Subject
		before := slices.IndexFunc(moments, func(m Moment) bool { return m.At.After(q.Asked) })
		if before < 0 {
			before = len(moments)
		}
		moments = slices.Insert(moments, before, moment)
	}
	return moments
}
