package app

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/testenv"
)

// newApp returns an App with a State of its own, as another process would have.
func newApp(t testing.TB, env proc.Env, dir string) *App {
	t.Helper()
	shared, err := state.New(env)
	if err != nil {
		t.Fatal(err)
	}
	a := New(shared, dir)
	t.Cleanup(func() {
		a.Close()
		shared.Close()
	})
	if _, err := a.request.OpenEngine(t.Context()); err != nil {
		t.Fatal(err)
	}
	return a
}

func emptyHistory(t testing.TB) *App { return newApp(t, testenv.Env(t), t.TempDir()) }

// storeEvents records a run that has had these events.
func storeEvents(t testing.TB, a *App, goal string, parts ...[]run.Event) {
	encode := func(event run.Event) (record journal.Record, err error) {
		record.Kind, record.Body, err = run.Encode(event)
		return record, err
	}
	var state run.State
	j := a.request.Engine().Journal
	summary := journal.Summary{Goal: goal}
	err := j.StartRuns(t.Context(), journal.RunIndex, summary, 1, func(ids []string, _ int) (journal.Record, error) {
		started := run.Started{Run: ids[0], Terms: run.Terms{Kind: run.KindChange, Goal: goal}}
		state = run.Apply(state, started)
		return encode(started)
	})
	var records []journal.Record
	for _, events := range parts {
		for _, event := range events {
			record, err := encode(event)
			if err != nil {
				t.Fatal(err)
			}
			state, records = run.Apply(state, event), append(records, record)
		}
	}
	if err == nil {
		err = j.AppendToRun(t.Context(), journal.RunIndex, state.Run, string(state.Status), "", records...)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func implemented(name string, why run.Reason, outcome agent.Outcome) []run.Event {
	return []run.Event{
		run.Began{Step: run.Step{Kind: run.Implement, Agent: name, WorkItem: &run.WorkItem{Reason: why}}},
		run.Called{Outcome: outcome, Took: config.Duration(time.Second)},
		run.Saved{Candidate: &run.Candidate{Tree: name + string(why)}},
	}
}

func TestStatsCreditWhoeverDidTheWork(t *testing.T) {
	a := emptyHistory(t)
	priced := agent.Outcome{Model: "big", Usage: agent.Usage{CostUSD: new(0.25)}}
	partly := agent.Outcome{Model: "big", Usage: agent.Usage{CostUSD: new(0.1), Partial: true}}
	unpriced, spent := agent.Outcome{Model: "small"}, agent.Outcome{Model: "big", Failure: &agent.Failure{Class: agent.Quota}}
	then := func(events ...run.Event) []run.Event { return events }
	ready := run.Halted{Status: run.StatusReady}
	failed := func(code fault.Code) run.Event {
		return run.Halted{Status: run.StatusFailed, Fault: fault.New(code, "no")}
	}
	edit := then(run.Began{Step: run.Step{Kind: run.Edit}}, run.Saved{Candidate: &run.Candidate{Tree: "mine"}})

	storeEvents(t, a, "at once, then revised", implemented("a", run.ForGoal, priced), then(ready, run.Revised{}), implemented("a", run.ForRevision, priced), then(ready, run.Accepted{}))
	storeEvents(t, a, "another agent fixes it", implemented("a", run.ForGoal, partly), implemented("a", run.ForBlockers, spent), implemented("b", run.ForBlockers, unpriced), then(ready, run.Rejected{}))
	storeEvents(t, a, "a spent quota is no attempt", implemented("a", run.ForGoal, spent), implemented("b", run.ForGoal, unpriced), then(ready))
	storeEvents(t, a, "not judged, then edited", implemented("a", run.ForGoal, priced), then(failed(fault.BudgetExhausted)), edit, then(ready))
	storeEvents(t, a, "another model strays", implemented("a", run.ForGoal, unpriced), then(failed(fault.ScopeExceeded)))
	storeEvents(t, a, "killed in a call", implemented("c", run.ForGoal, priced)[:1])

	got, err := a.History.Stats(t.Context(), true, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	calls := func(n, failed int, seconds float64, cost *float64, unpriced int) stats.CallTotals {
		return stats.CallTotals{Calls: n, FailedCalls: failed, Seconds: seconds, CostUSD: cost, UnpricedCalls: unpriced}
	}
	rate := func(count, of int, share float64) stats.Rate { return stats.Rate{Count: count, Of: of, Rate: &share} }
	row := func(name, model string, runs int, calls stats.CallTotals, work stats.Work) stats.Agent {
		return stats.Agent{Role: agent.Implementer, Agent: name, Model: model, Runs: runs, CallTotals: calls, Work: &work}
	}
	want := &stats.Report{Schema: "landrail.stats/v1", Runs: 6, Total: calls(10, 2, 9, new(0.85), 7), Agents: []stats.Agent{
		row("a", "big", 4, calls(6, 2, 6, new(0.85), 3), stats.Work{FirstPass: rate(1, 2, 0.5), Fixes: 1, Revisions: 1, Accepted: rate(1, 1, 1)}),
		row("b", "small", 2, calls(2, 0, 2, nil, 2), stats.Work{FirstPass: rate(1, 1, 1), Accepted: rate(0, 1, 0)}),
		row("a", "small", 1, calls(1, 0, 1, nil, 1), stats.Work{FirstPass: rate(0, 1, 0)}),
		row("c", "", 1, calls(1, 0, 0, nil, 1), stats.Work{}),
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestChangedSeesAnotherConnectionsWrite(t *testing.T) {
	watcher := emptyHistory(t)
	storeEvents(t, watcher, "one", []run.Event{run.Rejected{}})
	mark, _, _ := watcher.History.Changed(t.Context(), 0)
	if _, changed, err := watcher.History.Changed(t.Context(), mark); changed || err != nil {
		t.Fatalf("with no write: %v, %v", changed, err)
	}
	other := newApp(t, watcher.request.Env(), watcher.request.Dir())
	if err := other.History.Pin(t.Context(), "1", true); err != nil {
		t.Fatal(err)
	}
	if _, changed, err := watcher.History.Changed(t.Context(), mark); !changed || err != nil {
		t.Errorf("after a pin: %v, %v", changed, err)
	}
}

func BenchmarkHistory(b *testing.B) {
	for _, size := range []int{50, 10_000} {
		a := emptyHistory(b)
		for i := range size {
			goal := fmt.Sprintf("task %d: %s", i, strings.Repeat("fix the flaky retry test ", 8))
			storeEvents(b, a, goal, implemented("a", run.ForGoal, agent.Outcome{}), []run.Event{run.Halted{Status: run.StatusReady}, run.Rejected{}})
		}
		list := func(query history.Query) func() error {
			return func() error { _, err := a.History.Search(b.Context(), query); return err }
		}
		for name, operation := range map[string]func() error{
			"page":   list(history.Query{Limit: 50}),
			"search": list(history.Query{Limit: 50, Search: "retry absent"}),
			"inbox":  func() error { _, err := a.Inbox.List(b.Context()); return err },
			"stats":  func() error { _, err := a.History.Stats(b.Context(), true, time.Time{}); return err },
		} {
			b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
				for b.Loop() {
					if err := operation(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
