package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
)

// A counter is the state of the tests' own decider, which performs steps 1 and 2 and is then ready.
type counter struct {
	id, status    string
	done, pending int
	fault         *fault.Error
}

// An entry is an event of that decider. The engine gets it as any, since a step may have no outcome.
type entry struct {
	Kind  string
	Step  int
	Text  string
	Fault *fault.Error
}

type heldCounter = Held[counter, any, int]

var errNotAdmitted = errors.New("not admitted")

var counters = &decider[counter, any, int]{
	index: journal.RunIndex,
	apply: func(s counter, event any) counter {
		switch e := event.(entry); e.Kind {
		case "started":
			s.id, s.status = e.Text, running
		case "began":
			s.pending = e.Step
		case "did":
			s.done, s.pending = e.Step, 0
		case "halted":
			s.status, s.fault = e.Text, e.Fault
		}
		return s
	},
	admit: func(s counter, event any) error {
		if e := event.(entry); e.Kind == "did" && e.Step != s.pending {
			return errNotAdmitted
		}
		return nil
	},
	next: func(s counter) any {
		if s.done == 2 {
			return entry{Kind: "halted", Text: "ready"}
		}
		return began(s.done + 1)
	},
	encode: func(event any) (string, []byte, error) {
		if event.(entry).Kind == "unstorable" {
			return "", nil, errors.New("the event cannot be stored")
		}
		body, err := json.Marshal(event)
		return "counter", body, err
	},
	decode: func(_ string, body []byte) (any, error) {
		var e entry
		err := json.Unmarshal(body, &e)
		return e, err
	},
	begin:  began,
	stepOf: func(event any) (int, bool) { return event.(entry).Step, event.(entry).Kind == "began" },
	halt: func(_ counter, cause error) any {
		if errors.Is(cause, context.Canceled) {
			return entry{Kind: "halted", Text: "stopped", Fault: fault.From(cause)}
		}
		return entry{Kind: "halted", Text: "failed", Fault: fault.From(cause)}
	},
	stand: func(s counter) standing { return standing{id: s.id, status: s.status, fault: s.fault} },
}

func began(step int) any { return entry{Kind: "began", Step: step} }
func did(step int) any   { return entry{Kind: "did", Step: step} }

func (e entry) String() string {
	switch {
	case e.Step > 0:
		return fmt.Sprint(e.Kind, " ", e.Step)
	case e.Kind == "halted":
		return e.Text
	}
	return e.Kind
}

// A fakePerformer allows and finishes every step, unless its fields say otherwise.
type fakePerformer struct {
	allow   func(step int) error
	perform func(ctx context.Context, step int, record func(any) error) (any, error)
}

func (p fakePerformer) Allow(_ counter, step int) error {
	if p.allow == nil {
		return nil
	}
	return p.allow(step)
}

func (p fakePerformer) Perform(ctx context.Context, s counter, record func(any) error) (any, error) {
	if p.perform == nil {
		return did(s.pending), nil
	}
	return p.perform(ctx, s.pending, record)
}

// A fixture is one held run, and a second engine on its state folder that stands for another process.
type fixture struct {
	*testing.T
	id    string
	held  *heldCounter
	other *Engine
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f, dir := &fixture{T: t}, t.TempDir()
	open := func() *Engine {
		e, err := Open(t.Context(), dir)
		f.must(err)
		t.Cleanup(func() { _ = e.Close() })
		return e
	}
	held, err := counters.start(t.Context(), open(), journal.Summary{}, func(id string) any {
		return entry{Kind: "started", Text: id}
	})
	f.must(err)
	t.Cleanup(func() { _ = held.Release() })
	f.id, f.held, f.other = held.State().id, held, open()
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) drive(ctx context.Context, performer fakePerformer) {
	f.Helper()
	f.must(f.held.Drive(ctx, performer, func(counter, any) {}))
}

// wantJournal requires that the other process reads these events after the start.
func (f *fixture) wantJournal(want ...string) {
	f.Helper()
	var got []string
	f.must(counters.replay(f.Context(), f.other, f.id, func(_ time.Time, event any, _ counter) {
		got = append(got, event.(entry).String())
	}))
	if !slices.Equal(got[1:], want) {
		f.Errorf("the journal has %q, want %q", got[1:], want)
	}
}

// wantStatus requires that the other process reads this status and code, both of the run and in the list.
func (f *fixture) wantStatus(status string, code fault.Code) {
	f.Helper()
	state, err := counters.load(f.Context(), f.other, f.id)
	f.must(err)
	if got := counters.stand(state); got.status != status || got.code() != string(code) {
		f.Errorf("the run is %s (%s), want %s (%s)", got.status, got.code(), status, code)
	}
	listed, err := counters.list(f.Context(), f.other, journal.Filter{Limit: 10})
	f.must(err)
	if len(listed) != 1 || listed[0].Status != status || listed[0].Code != string(code) {
		f.Errorf("the list is %+v, want one run that is %s (%s)", listed, status, code)
	}
}
