package run_test

import (
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

// always checks a rule after every event of many random runs. The rule keeps
// its own books from the events, and reports whether the event put it to the test.
func always(t *testing.T, newRule func() func(w *world, before run.State, event run.Event) (tested bool)) {
	t.Parallel()
	tests := 0
	rapid.Check(t, func(t *rapid.T) {
		rule := newRule()
		play(t, func(w *world, before run.State, event run.Event) {
			if rule(w, before, event) {
				tests++
			}
		})
	})
	// Under -short, rapid makes too few checks to promise so many.
	if tests < 20 && !t.Failed() && !testing.Short() {
		t.Errorf("the rule was put to the test only %d times", tests)
	}
}

func TestNoOrderOfEventsExceedsTheCallBudget(t *testing.T) {
	always(t, func() func(*world, run.State, run.Event) bool {
		var calls, repeated, allowed int
		return func(w *world, before run.State, event run.Event) bool {
			switch e := event.(type) {
			case run.Started:
				allowed = e.Terms.Budget.MaxCalls
			case run.Resumed:
				allowed = e.Budget.MaxCalls
			case run.Waited:
				if before.Pending.Repeats {
					repeated++
				}
			case run.Began:
				if e.Step.Role() != "" {
					if calls++; calls-repeated > allowed || calls != w.state.Spend.Calls {
						w.Fatalf("call %d of %d, counted as %d", calls, allowed, w.state.Spend.Calls)
					}
					return calls-repeated == allowed
				}
			}
			return false
		}
	})
}

func TestNoOrderOfEventsLandsAnUnacceptedTree(t *testing.T) {
	always(t, func() func(*world, run.State, run.Event) bool {
		var accepted, merged, landing string
		return func(w *world, before run.State, event run.Event) bool {
			switch e := event.(type) {
			case run.Accepted:
				if accepted != e.Tree {
					merged = ""
				}
				accepted = e.Tree
			case run.Revised, run.Rejected, run.Restored:
				accepted = ""
			case run.Rebased:
				if merged = ""; e.From == accepted && len(e.Conflicts) == 0 {
					merged = e.Candidate.Tree
				}
			case run.Landing:
				if landing = e.Tree; accepted == "" {
					w.Fatalf("began to land %q, which no one has accepted", landing)
				}
			case run.Pushed, run.PullRequestOpened:
				if before.Status != run.StatusLanded {
					w.Fatalf("published while %s", before.Status)
				}
			}
			if w.state.Status != run.StatusLanded || before.Status == run.StatusLanded {
				return false
			}
			if accepted == "" || accepted != w.state.Candidate.Tree || landing != accepted && landing != merged {
				w.Fatalf("landed %q; accepted %q, merged %q", landing, accepted, merged)
			}
			return true
		}
	})
}

func TestReadyMeansCheckedReviewedAndInScope(t *testing.T) {
	always(t, func() func(*world, run.State, run.Event) bool {
		green, passed := map[string]bool{}, map[string]bool{}
		return func(w *world, before run.State, event run.Event) bool {
			switch e := event.(type) {
			case run.Checked:
				if !e.Unfinished && before.Pending.Kind == run.Check {
					green[e.Tree] = !slices.ContainsFunc(e.Results, check.Result.Red)
				}
			case run.Called:
				if before.Pending.Kind == run.Review && e.Verdict != nil && !e.Interrupted {
					passed[before.Pending.Tree] = e.Verdict.Verdict == agent.Pass
				}
			}
			if w.state.Status != run.StatusReady {
				return false
			}
			tree := w.state.Candidate.Tree
			if tree == outsideTree || !passed[tree] || len(w.state.Terms.Checks) > 0 && !green[tree] {
				w.Fatalf("%s is ready; passed %v, green %v", tree, passed[tree], green[tree])
			}
			return true
		}
	})
}

func TestAReviewByAWritersVendorIsNeverIndependent(t *testing.T) {
	always(t, func() func(*world, run.State, run.Event) bool {
		wrote := map[string]bool{}
		return func(w *world, before run.State, _ run.Event) bool {
			if before.Pending == nil {
				return false
			}
			vendor := w.state.Terms.Roles.Agent(before.Pending.Agent).Profile.Vendor
			if before.Pending.Kind == run.Implement && before.Candidate.Tree != w.state.Candidate.Tree && before.Terms.Base == w.state.Terms.Base {
				wrote[vendor] = true
			}
			if len(w.state.Reviews) <= len(before.Reviews) || !wrote[vendor] {
				return false
			}
			if w.state.Reviews[len(before.Reviews)].Independent {
				w.Fatalf("%s reviewed its own work as independent", vendor)
			}
			return true
		}
	})
}

func TestNoImplementerIsSwappedUnasked(t *testing.T) {
	always(t, func() func(*world, run.State, run.Event) bool {
		implementer, failure := "a", agent.Class("")
		return func(w *world, before run.State, event run.Event) bool {
			switch e := event.(type) {
			case run.Called:
				if e.Outcome.Failure != nil && !e.Interrupted {
					failure = e.Outcome.Failure.Class
				}
			case run.Decided:
				policy := w.state.Terms.Failover.OnVendorFailure
				if failure == agent.Quota {
					policy = w.state.Terms.Failover.OnQuotaExhausted
				}
				if e.ByPolicy && policy != config.Auto {
					w.Fatalf("switched after %s under the policy %s", failure, policy)
				}
				if e.Choice == run.Switch && before.Failure.Step.Kind == run.Implement {
					implementer = e.To.Profile.Name
				}
			case run.Began:
				if e.Step.Kind == run.Implement && e.Step.Agent != implementer {
					w.Fatalf("%s implements in place of %s", e.Step.Agent, implementer)
				}
				return e.Step.Kind == run.Implement && implementer != "a"
			}
			return false
		}
	})
}

func TestAnAdvisorsBlockStandsUntilAnAdvisorLiftsIt(t *testing.T) {
	always(t, func() func(*world, run.State, run.Event) bool {
		blocked := false
		return func(w *world, before run.State, event run.Event) bool {
			switch e := event.(type) {
			case run.Called:
				if before.Pending.Kind == run.Advise && before.Plan != nil && e.Verdict != nil && !e.Interrupted {
					blocked = e.Verdict.Verdict == agent.Fail
				}
			case run.Began:
				if blocked && (e.Step.Kind == run.Implement || e.Step.Kind == run.Edit) {
					w.Fatalf("%s began on a blocked plan", e.Step.Kind)
				}
			case run.Resumed:
				return blocked
			}
			return false
		}
	})
}

func TestStoredEventsFoldToTheSameState(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := play(t, func(*world, run.State, run.Event) {})
		var state run.State
		for _, event := range w.history {
			kind, body, err := run.Encode(event)
			if err != nil {
				t.Fatal(err)
			}
			if event, err = run.Decode(kind, body); err != nil {
				t.Fatal(err)
			}
			state = run.Apply(state, event)
		}
		if state.Status != w.state.Status || state.Spend != w.state.Spend || !reflect.DeepEqual(state.Candidate, w.state.Candidate) ||
			!reflect.DeepEqual(state.Flags(), w.state.Flags()) || !slices.Equal(state.Exchanges, w.state.Exchanges) {
			t.Fatalf("stored:\n%+v\nlive:\n%+v", state, w.state)
		}
	})
}

func TestAnOpenEditBringsNoAcceptanceBack(t *testing.T) {
	for _, withdrawal := range []run.Event{run.Revised{Note: "again"}, run.Rejected{}} {
		s := run.Apply(run.State{}, run.Started{Terms: run.Terms{Kind: run.KindChange}})
		s.Candidate.Tree = testedTree
		for _, event := range []run.Event{run.Accepted{Tree: testedTree}, run.Began{Step: run.Step{Kind: run.Edit}}, withdrawal, run.Saved{}} {
			s = run.Apply(s, event)
		}
		if s.MayLand() == nil {
			t.Errorf("the run may land after %T", withdrawal)
		}
	}
}
