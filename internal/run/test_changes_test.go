package run_test

import (
	"testing"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

func TestARedCheckThatGetsWorseIsNotWaived(t *testing.T) {
	red := func(tests check.Tests, stillFailing int) check.Result {
		changes := check.TestChanges{Counts: check.TestCounts{StillFailing: stillFailing}}
		return check.Result{Command: "test", Status: check.Failed, Exit: 1, Tests: &tests, Changes: &changes}
	}
	before := red(check.Tests{Passed: 9, Failed: 1}, 1)
	hung := red(check.Tests{Passed: 3, Failed: 1}, 1)
	hung.Status = check.TimedOut
	flaky := red(check.Tests{Passed: 8, Failed: 2}, 1)
	flaky.Changes.Flaky = []check.Test{{Name: "sometimes", Status: check.Failed}}
	for name, c := range map[string]struct {
		now                 check.Result
		regression, refused bool
	}{
		"the same failure":     {now: before},
		"a flaky test as well": {now: flaky},
		"no results":           {check.Result{Command: "test", Status: check.Failed, Exit: 2}, true, true},
		"a hang":               {hung, true, true},
		"a crash":              {red(check.Tests{Passed: 3, Failed: 1, Unfinished: []string{"a"}}, 1), true, true},
		"a broken build":       {red(check.Tests{Passed: 3, Failed: 1, Unbuilt: []string{"a"}}, 1), true, true},
		"a test that was not seen before, in place of the repaired one": {
			now: red(check.Tests{Passed: 10, Failed: 1}, 0), refused: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var state run.State
			state.Terms.Checks, state.Candidate.Tree = []config.Check{{Run: "test"}}, "candidate"
			state.Baseline = &run.Checked{Tree: "base", Results: []check.Result{before}}
			state.Checked = []run.Checked{{Tree: "candidate", Results: []check.Result{c.now}}}
			if regressions, _ := state.RedChecks(); (len(regressions) > 0) != c.regression {
				t.Errorf("regressions = %v, want one: %v", regressions, c.regression)
			}
			state.Checked[0].Results = []check.Result{before}
			state.Rebased = &run.Rebased{Results: []check.Result{c.now}}
			if obstacle := state.MergeObstacle(); (obstacle != nil) != c.refused {
				t.Errorf("the obstacle to the merge = %v, want one: %v", obstacle, c.refused)
			}
		})
	}
}
