package run_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
)

// anyRivals draws rivals from all the states that one random run passes through.
func anyRivals(t *rapid.T) run.Rivals {
	var states []run.State
	play(t, func(w *world, _ run.State, _ run.Event) { states = append(states, w.state) })
	rivals := run.Rivals(rapid.SliceOfN(rapid.SampledFrom(states), 2, 6).Draw(t, "rivals"))
	for i := range rivals {
		rivals[i].Run = strconv.Itoa(i + 1)
	}
	return rivals
}

func TestTheOrderOfNamingDecidesOnlyTies(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		places := anyRivals(t).Ranked()
		for i, better := range places {
			for _, worse := range places[i+1:] {
				// Each pair alone, with the worse named first, comes out as it did among all the rivals.
				first := run.Rivals{worse.State, better.State}.Ranked()[0]
				if tie := strings.HasPrefix(first.Why, "level"); tie && better.Run > worse.Run || !tie && first.Run != better.Run {
					t.Fatalf("#%s ranks before #%s, but alone #%s is %s", better.Run, worse.Run, first.Run, first.Why)
				}
			}
		}
	})
}

func TestNoRivalOutranksOneThatCanBeAccepted(t *testing.T) {
	t.Parallel()
	tested := 0
	rapid.Check(t, func(t *rapid.T) {
		sound := func(p run.Place) bool {
			return slices.Contains([]run.Status{run.StatusReady, run.StatusAccepted, run.StatusLanded}, p.Status)
		}
		places := anyRivals(t).Ranked()
		for i, place := range places[1:] {
			if sound(place) != sound(places[i]) {
				tested++
			}
			if sound(place) && !sound(places[i]) || places[i].Status == run.StatusRejected && place.Status != run.StatusRejected {
				t.Fatalf("a rival that is %s ranks before one that is %s", places[i].Status, place.Status)
			}
		}
	})
	// Under -short, rapid makes too few checks to promise so many.
	if tested < 20 && !t.Failed() && !testing.Short() {
		t.Errorf("the rule was put to the test only %d times", tested)
	}
}

// Each blemish costs the place against a rival that has all the lesser ones.
func TestEachCriterionOutweighsAllLaterOnes(t *testing.T) {
	finding := func(severity string) func(*run.State) {
		return func(s *run.State) {
			s.Reviews[0].Findings = append(s.Reviews[0].Findings, agent.Finding{Severity: severity})
		}
	}
	blemishes := []struct {
		criterion string
		add       func(*run.State)
	}{
		{"standing", func(s *run.State) { s.Status = run.StatusWaiting }},
		{"checks not passed", func(s *run.State) { s.Checked = nil }},
		{"review", func(s *run.State) { s.Reviews[0].Independent = false }},
		{"assurance", func(s *run.State) { s.Candidate.Edits.Checks = []string{"Makefile"} }},
		{"other flags", func(s *run.State) { s.Denied = []string{"example.com"} }},
		{"new tests", func(s *run.State) { s.Mixed = nil }},
		{"review notes", finding("note")},
		{"changed lines", func(s *run.State) { s.Candidate.Files[0].Added++ }},
		{"calls", func(s *run.State) { s.Spend.Calls++ }},
	}
	flawless := func(runID string) run.State {
		passed := []check.Result{{Command: "make test", Status: check.Passed}}
		return run.State{
			Run: runID, Status: run.StatusReady, Terms: run.Terms{Kind: run.KindChange, Checks: []config.Check{{Run: "make test"}}},
			Work: run.Work{Candidate: run.Candidate{Tree: testedTree, Files: []repo.Change{{Path: "a.go"}}, Edits: run.Edits{NewTests: newTestsTree}}},
			Verification: run.Verification{
				Baseline: &run.Checked{Results: passed},
				Checked:  []run.Checked{{Tree: testedTree, Results: passed}},
				Mixed:    []run.Checked{{Tree: newTestsTree, Results: []check.Result{{Status: check.Failed}}}},
			},
			Reviewing: run.Reviewing{Reviews: []run.Reviewed{{Tree: testedTree, Independent: true}}},
		}
	}
	for i, blemish := range blemishes {
		worse, better := flawless("1"), flawless("2")
		blemish.add(&worse)
		for _, lesser := range blemishes[i+1:] {
			lesser.add(&better)
		}
		if why := (run.Rivals{worse, better}).Ranked()[0].Why; !strings.HasPrefix(why, "ahead of #1 on "+blemish.criterion+":") {
			t.Errorf("%s: the best is %s", blemish.criterion, why)
		}
	}
	worse, better := flawless("1"), flawless("2")
	finding("blocker")(&worse)
	finding("blocker")(&worse)
	finding("blocker")(&better)
	better.Denied = []string{"example.com"}
	if why := (run.Rivals{worse, better}).Ranked()[0].Why; why != "ahead of #1 on blockers: 1 against 2" {
		t.Errorf("the best is %s", why)
	}
}

// Rivals spend their shares while a person names new limits for one or another.
func TestARaceNeverExceedsItsLatestBudget(t *testing.T) {
	t.Parallel()
	const slack = 1e-6 // of a float
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 7).Draw(t, "rivals")
		anyCalls, anyDollars := rapid.IntRange(n, 60), rapid.Float64Range(0.01, 500)
		calls, dollars := anyCalls.Draw(t, "calls"), anyDollars.Draw(t, "dollars")
		var rivals run.Rivals
		for i, share := range run.Shares(config.Budget{MaxCalls: calls, MaxCostUSD: dollars}, n) {
			rivals = append(rivals, run.State{Run: strconv.Itoa(i), Terms: run.Terms{Budget: share}})
		}
		if c, d := rivals.Budget(); c != calls || d < dollars-slack || rivals[0].Terms.Budget.MaxCalls-rivals[n-1].Terms.Budget.MaxCalls > 1 {
			t.Fatalf("%d calls and $%g are shared unevenly, or as %d and $%g", calls, dollars, c, d)
		}
		for range 30 {
			rival := &rivals[rapid.IntRange(0, n-1).Draw(t, "rival")]
			budget := rival.Terms.Budget
			newCalls, newDollars := anyCalls.Draw(t, "calls"), anyDollars.Draw(t, "dollars")
			if rapid.Bool().Draw(t, "spends") {
				rival.Spend.Calls = min(rival.Spend.Calls+1, budget.MaxCalls)
				rival.Spend.CostUSD = min(rival.Spend.CostUSD+newDollars/10, budget.MaxCostUSD)
			} else if share, err := rivals.Reshare(*rival, &newCalls, &newDollars); err == nil {
				rival.Terms.Budget, calls, dollars = share, newCalls, newDollars
			}
			mayCall, maySpend := 0, 0.0
			for _, s := range rivals {
				mayCall += max(s.Spend.Calls, s.Terms.Budget.MaxCalls)
				maySpend += max(s.Spend.CostUSD, s.Terms.Budget.MaxCostUSD)
			}
			if mayCall > calls || maySpend > dollars+slack {
				t.Fatalf("the rivals may use %d calls and $%g, of %d and $%g", mayCall, maySpend, calls, dollars)
			}
		}
	})
}
