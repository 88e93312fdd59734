package engine

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/store/journal"
)

func TestWatcherIsToldEachEventOnceItIsRecorded(t *testing.T) {
	f := newFixture(t)
	var told []string
	f.must(f.held.Drive(t.Context(), fakePerformer{}, func(_ counter, event any) {
		told = append(told, event.(entry).String())
		f.wantJournal(told...)
	}))
	if want := []string{"began 1", "did 1", "began 2", "did 2", "ready"}; !slices.Equal(told, want) {
		t.Errorf("the watcher was told %q, want %q", told, want)
	}
	f.wantStatus("ready", "")
}

func TestIntentIsRecordedBeforeTheWork(t *testing.T) {
	f := newFixture(t)
	f.drive(t.Context(), fakePerformer{perform: func(_ context.Context, _ int, record func(any) error) (any, error) {
		f.wantJournal("began 1")
		f.must(record(entry{Kind: "progress"}))
		f.wantJournal("began 1", "progress")
		return nil, fault.New(fault.AgentFailed, "no answer")
	}})
	f.wantJournal("began 1", "progress", "failed")
	f.wantStatus("failed", fault.AgentFailed)
}

func TestRefusedStepIsNotRecorded(t *testing.T) {
	f := newFixture(t)
	f.drive(t.Context(), fakePerformer{allow: func(step int) error {
		if step == 2 {
			return fault.New(fault.BudgetExhausted, "no call is left")
		}
		return nil
	}})
	f.wantJournal("began 1", "did 1", "failed")
	f.wantStatus("failed", fault.BudgetExhausted)
}

func TestInterruptKeepsTheOutcomeOfItsStep(t *testing.T) {
	for name, test := range map[string]struct {
		failure error
		status  string
		code    fault.Code
	}{
		"the step finishes":        {nil, "stopped", fault.Interrupted},
		"the step is cut short":    {errors.New("killed"), "stopped", fault.Interrupted},
		"its work cannot be saved": {fault.New(fault.SaveFailed, "no space"), "failed", fault.SaveFailed},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			f.drive(ctx, fakePerformer{perform: func(_ context.Context, step int, _ func(any) error) (any, error) {
				interrupt()
				return did(step), test.failure
			}})
			f.wantJournal("began 1", "did 1", test.status)
			f.wantStatus(test.status, test.code)
		})
	}
}

func TestCrashReadsAsStoppedAndIsResumed(t *testing.T) {
	f := newFixture(t)
	f.must(f.held.Record(t.Context(), began(1), did(1), began(2)))
	f.wantStatus(running, "")

	f.must(f.held.Release()) // as the kernel does for a process that dies
	f.wantStatus("stopped", fault.Interrupted)
	f.wantJournal("began 1", "did 1", "began 2")

	resumed, err := counters.claim(t.Context(), f.other, f.id)
	f.must(err)
	defer func() { f.must(resumed.Release()) }()
	f.must(resumed.Drive(t.Context(), fakePerformer{}, func(counter, any) {}))
	f.wantJournal("began 1", "did 1", "began 2", "began 2", "did 2", "ready")
}

func TestOneHolderAtATime(t *testing.T) {
	f := newFixture(t)
	if _, err := counters.claim(t.Context(), f.other, f.id); !fault.Is(err, fault.RunBusy) {
		t.Fatalf("claiming a held run gave %v", err)
	}
	f.must(f.held.Release())
	second, err := counters.claim(t.Context(), f.other, f.id)
	f.must(err)
	defer func() { f.must(second.Release()) }()
	if !f.other.Held(f.id) {
		t.Error("the claimed run is not held")
	}
}

func TestUnknownRunCannotBeClaimed(t *testing.T) {
	f := newFixture(t)
	for _, id := range []string{"99", "", "../1"} {
		if _, err := counters.claim(t.Context(), f.other, id); !fault.Is(err, fault.RunNotFound) {
			t.Errorf("claiming %q gave %v", id, err)
		}
	}
}

func TestEventsAreRecordedAllOrNone(t *testing.T) {
	f := newFixture(t)
	before := f.held.State()
	if err := f.held.Record(t.Context(), began(1), did(2)); !errors.Is(err, errNotAdmitted) {
		t.Fatalf("recording the outcome of another step gave %v", err)
	}
	if after := f.held.State(); after != before {
		t.Errorf("the state became %+v", after)
	}
	f.wantJournal()
}

func TestRunsStartAllOrNone(t *testing.T) {
	f := newFixture(t)
	var ids []string
	_, err := counters.startAll(t.Context(), f.other, journal.Summary{}, 2, func(all []string, i int) any {
		ids = all
		if i == 1 {
			return entry{Kind: "unstorable"}
		}
		return entry{Kind: "started", Text: all[i]}
	})
	if err == nil {
		t.Fatal("a run started with an event that cannot be stored")
	}
	f.wantStatus(running, "")
	if slices.ContainsFunc(ids, f.other.Held) {
		t.Errorf("one of %q is still held", ids)
	}
}

func TestStopEndsTheStepAndWaitsForTheHolder(t *testing.T) {
	f := newFixture(t)
	stopped := make(chan error, 1)
	f.drive(t.Context(), fakePerformer{perform: func(ctx context.Context, _ int, _ func(any) error) (any, error) {
		go func() { stopped <- f.other.Stop(t.Context(), f.id) }()
		<-ctx.Done()
		return nil, ctx.Err()
	}})
	f.wantJournal("began 1", "stopped")
	if len(stopped) > 0 {
		t.Error("Stop returned while the run was held")
	}
	f.must(f.held.Release())
	f.must(<-stopped)
}

func TestStopForAnEarlierHolderIsForgotten(t *testing.T) {
	f := newFixture(t)
	f.must(privatefs.WriteFile(f.other.stopPath(f.id), nil))
	f.must(f.held.Release())

	next, err := counters.claim(t.Context(), f.other, f.id)
	f.must(err)
	defer func() { f.must(next.Release()) }()
	f.must(next.Drive(t.Context(), fakePerformer{}, func(counter, any) {}))
	f.wantStatus("ready", "")
}
