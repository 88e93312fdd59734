package app

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

func randomCall(random *rand.Rand) []run.Event {
	outcome := agent.Outcome{Model: []string{"", "big"}[random.IntN(2)]}
	outcome.Usage.CostUSD = []*float64{nil, new(0.0), new(random.Float64())}[random.IntN(3)]
	outcome.Usage.Partial = random.IntN(4) == 0
	if random.IntN(5) == 0 {
		outcome.Failure = &agent.Failure{Class: agent.Quota}
	}
	events := implemented([]string{"a", "b"}[random.IntN(2)], run.ForBlockers, outcome)
	events[1] = run.Called{Outcome: outcome, Took: config.Duration(random.Int64N(1e11))}
	return events
}

// storeRandomRuns records runs, of which most are in the working folder's repository.
func storeRandomRuns(t *testing.T, a *App, random *rand.Rand, n int) {
	t.Helper()
	here, _, err := a.request.Root()
	if err != nil {
		t.Fatal(err)
	}
	endings := []run.Event{run.Accepted{}, run.Rejected{}, run.Rejected{LostTo: "1"}, run.Revised{}}
	for i := range n {
		terms := run.Terms{Kind: run.KindChange, Root: here}
		if i%6 == 0 {
			terms.Root = "/elsewhere"
		}
		var id string
		err := a.request.Engine().Journal.StartRuns(t.Context(), journal.RunIndex, journal.Summary{Root: terms.Root}, 1,
			func(ids []string, _ int) (record journal.Record, err error) {
				id = ids[0]
				record.Kind, record.Body, err = run.Encode(run.Started{Run: id, Terms: terms})
				return record, err
			})
		if err != nil {
			t.Fatal(err)
		}
		events := slices.Concat(randomCall(random), randomCall(random),
			[]run.Event{run.Halted{Status: run.StatusReady}, endings[random.IntN(len(endings))]})
		appendRunEvents(t, a, id, events[:1+random.IntN(len(events))])
	}
}

func appendRunEvents(t *testing.T, a *App, id string, events []run.Event) {
	t.Helper()
	records := make([]journal.Record, len(events))
	for i, event := range events {
		var err error
		if records[i].Kind, records[i].Body, err = run.Encode(event); err != nil {
			t.Fatal(err)
		}
	}
	if err := a.request.Engine().Journal.AppendToRun(t.Context(), journal.RunIndex, id, "ready", "", records...); err != nil {
		t.Fatal(err)
	}
}

// requireFullReplay compares the figures of every filter with those that the events give.
func requireFullReplay(t *testing.T, a *App, situation string, prepare func()) {
	t.Helper()
	ctx, engine := t.Context(), a.request.Engine()
	runs, err := engine.Journal.Runs(ctx, journal.Filter{})
	if err != nil {
		t.Fatal(err)
	}
	tallies := map[string]stats.Tally{}
	var spent stats.Day
	for _, summary := range runs {
		tallies[summary.ID], err = stats.Count(func(visit func(time.Time, run.Event, run.State)) error {
			return engine.Replay(ctx, summary.ID, func(at time.Time, event run.Event, after run.State) {
				if called, ok := event.(run.Called); ok && called.Outcome.Usage.CostUSD != nil {
					spent.CostUSD += *called.Outcome.Usage.CostUSD
				}
				visit(at, event, after)
			})
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	prepare()
	for _, since := range []time.Time{runs[3].Updated, runs[len(runs)-3].Updated, {}} {
		for _, all := range []bool{false, true} {
			got, err := a.History.Stats(ctx, all, since)
			if err != nil {
				t.Fatal(err)
			}
			ledger, counted := stats.Ledger{}, 0
			for _, summary := range runs {
				if (all || summary.Root != "/elsewhere") && !summary.Updated.Before(since) {
					ledger.Enter(tallies[summary.ID])
					counted++
				}
			}
			if diff := cmp.Diff(ledger.Report(got.Repository, counted), got); diff != "" {
				t.Errorf("%s, all %v, since %v:\n%s", situation, all, since, diff)
			}
		}
	}
	trend, err := a.History.Trend(ctx, "", 2)
	if err != nil {
		t.Fatal(err)
	}
	// The margin is for a test that runs across midnight, which adds in another order.
	if off := trend.Total().CostUSD - spent.CostUSD; max(off, -off) > 1e-9 || trend.Unread != 0 {
		t.Errorf("%s: the trend has %+v, and the events $%v", situation, trend.Total(), spent.CostUSD)
	}
}

func TestCachedStatsAreThoseOfAFullReplay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	a, other := emptyHistory(t), emptyHistory(t)
	file := func(of *App) string { return filepath.Join(of.request.Paths().Cache, "tallies.gob") }
	read := func(of *App) []byte {
		data, err := os.ReadFile(file(of))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	holding := func(data []byte) func() {
		return func() {
			if err := os.WriteFile(file(a), data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, each := range []*App{a, other} {
		storeRandomRuns(t, each, random, 45)
		requireFullReplay(t, each, "no file", func() {})
	}
	first := read(a)
	before, _ := os.Stat(file(a))
	requireFullReplay(t, a, "a fresh file", func() {})
	if after, _ := os.Stat(file(a)); !os.SameFile(before, after) {
		t.Error("runs were replayed, although none had changed")
	}

	storeRandomRuns(t, a, random, 3)
	for _, id := range []string{"1", "20", "45"} {
		appendRunEvents(t, a, id, randomCall(random))
	}
	requireFullReplay(t, a, "a stale file", holding(first))
	requireFullReplay(t, a, "a torn file", holding(first[:len(first)/2]))
	requireFullReplay(t, a, "an empty file", holding(nil))
	requireFullReplay(t, a, "another journal's file", holding(read(other)))
}
