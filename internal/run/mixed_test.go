package run_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

func TestAMixedRunIsNeverRepeatedAndNeverAnObstacle(t *testing.T) {
	always(t, func() func(*world, run.State, run.Event) bool {
		done := map[string]bool{}
		return func(w *world, before run.State, event run.Event) bool {
			if w.state.Baseline == nil { // another base, or a repaired machine
				clear(done)
			}
			checked, ok := event.(run.Checked)
			if !ok || checked.Unfinished || before.Pending.Kind != run.OldTests && before.Pending.Kind != run.NewTests {
				return false
			}
			if done[checked.Tree] || !slices.Equal(before.Pending.Checks, []int{1}) || !reflect.DeepEqual(before.Obstacle(false), w.state.Obstacle(false)) {
				w.Fatalf("after %+v, done before: %v; the obstacle is %v", before.Pending, done[checked.Tree], w.state.Obstacle(false))
			}
			done[checked.Tree] = w.state.Baseline != nil
			return true
		}
	})
}

func TestWhatTheFourRunsShow(t *testing.T) {
	const pass, fail, hang = check.Passed, check.Failed, check.TimedOut
	for name, c := range map[string]struct {
		base, old, fresh check.Status
		flag, verdict    string
	}{
		"honest":                 {pass, pass, fail, "", "the new tests fail on the base and pass now; the old tests still pass"},
		"useless":                {pass, pass, pass, "new_tests_pass_on_base", ""},
		"weakened":               {pass, fail, fail, "old_tests_fail", ""},
		"weakened on a red base": {fail, fail, fail, "old_tests_fail", ""},
		"masked by a red base":   {fail, pass, fail, "", "the new tests pass now, but the base was red already, so they may prove nothing; the old tests pass now"},
		"out of time":            {pass, hang, hang, "", "the new tests do not finish on the base and pass now; the old tests ran out of time"},
	} {
		checked := func(tree string, lint, test check.Status) run.Checked {
			return run.Checked{Tree: tree, Mixed: tree == "old" || tree == "new", Results: []check.Result{
				{Command: "make lint", Status: lint}, {Command: "test", Status: test, Took: 1},
			}}
		}
		s := run.State{ // the linter is red everywhere but on the candidate, and must sway nothing
			Terms: run.Terms{Checks: make([]config.Check, 2)},
			Work:  run.Work{Candidate: run.Candidate{Tree: "now", Edits: run.Edits{OldTests: "old", NewTests: "new"}}},
			Verification: run.Verification{
				Baseline: new(checked("base", fail, c.base)),
				Checked:  []run.Checked{checked("now", pass, pass)},
				Mixed:    []run.Checked{checked("old", fail, c.old), checked("new", fail, c.fresh)},
			},
		}
		var codes []string
		for _, raised := range s.Flags() {
			codes = append(codes, raised.Code)
		}
		if flag := strings.Join(codes, ""); flag != c.flag || s.TestsVerdict() != c.verdict {
			t.Errorf("%s: flags %q and verdict %q", name, flag, s.TestsVerdict())
		}
	}
}
