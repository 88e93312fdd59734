package report

import (
	"testing"
	"time"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/run"
)

func checked(result check.Result) run.Checked {
	result.Command = "go test"
	return run.Checked{Results: []check.Result{result}}
}

func TestTheMarkOfAStepSaysWhetherTheNewsIsGood(t *testing.T) {
	passed, failed := check.Result{Status: check.Passed}, check.Result{Status: check.Failed}
	unbuilt := check.Result{Status: check.Failed, Unbuilt: true}
	for _, c := range []struct {
		kind         run.StepKind
		base, result check.Result
		want         string
	}{
		{run.Baseline, passed, passed, "✓ 1 check passed before any change"},
		{run.Baseline, failed, failed, "✗ failed before any change: go test"},
		{run.Check, passed, failed, "✗ failed: go test"},
		{run.Check, passed, check.Result{Status: check.Skipped}, "✓ no check ran"},
		{run.OldTests, passed, passed, "✓ the original tests pass with the change"},
		{run.OldTests, passed, failed, "! with the original tests in place, failed: go test"},
		{run.NewTests, passed, failed, "✓ the new tests fail without the change, as they should"},
		{run.NewTests, passed, passed, "! the new tests pass without the change, so they do not show that it works"},
		{run.NewTests, failed, failed, "- the new tests fail without the change, but that check failed already"},
		{run.NewTests, passed, unbuilt, "- the new tests cannot run without the change"},
	} {
		var state run.State
		state.Baseline = new(checked(c.base))
		got, _ := StepOutcome(run.Step{Kind: c.kind}, checked(c.result), state)
		equal(t, got.Severity.Mark()+" "+got.Detail, c.want)
	}
}

func TestTheTimelineKeepsItsValuesForScripts(t *testing.T) {
	var timeline Timeline
	start := time.Unix(0, 0)
	timeline.Visit(start, run.Began{Step: run.Step{Kind: run.NewTests}}, run.State{})
	equal(t, timeline.With(nil)[0].Mark(), "…")

	timeline.Visit(start.Add(2*time.Second), checked(check.Result{Status: check.Passed}), run.State{})
	moment := timeline.With(nil)[0]
	equal(t, moment.What, "new_tests")
	equal(t, moment.OK, true)
	equal(t, moment.Seconds, 2)
	equal(t, moment.Name()+" "+moment.Mark(), "new tests !")
}
