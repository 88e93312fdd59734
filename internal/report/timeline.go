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
}

// A Timeline gathers a run's moments from its events.
type Timeline struct {
	moments []Moment
	inStep  bool // the last moment is a step that has not ended
}

// Visit takes the run's next event, with the state after it.
func (t *Timeline) Visit(at time.Time, event run.Event, state run.State) {
	if began, ok := event.(run.Began); ok {
		t.inStep = began.Step.Kind != run.Prepare
		if t.inStep {
			t.moments = append(
				t.moments,
				Moment{At: at, What: began.Step.Label(), Agent: began.Step.Agent, Detail: "not finished"},
			)
		}
	} else if what, ok, detail := DescribeDecision(event, state); what != "" {
		t.moments, t.inStep = append(t.moments, Moment{At: at, What: what, OK: ok, Detail: detail}), false
	} else if t.inStep {
		step := &t.moments[len(t.moments)-1]
		step.OK, step.Detail, _ = DescribeOutcome(event)
		step.Seconds, t.inStep = at.Sub(step.At).Round(time.Millisecond).Seconds(), false
		if called, ok := event.(run.Called); ok {
			step.Model = called.Outcome.Model
		}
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
