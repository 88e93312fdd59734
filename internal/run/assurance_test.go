package run_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
)

// measuredRun is a ready run whose check passes on both sides. Its new tests did onBase there, if it has any.
func measuredRun(onBase *check.Result, outcomes ...check.MutantOutcome) run.State {
	passed := func() []check.Result { return []check.Result{{Command: "make test", Status: check.Passed}} }
	s := run.State{Status: run.StatusReady}
	s.Terms = run.Terms{Kind: run.KindChange, Measured: true, Checks: []config.Check{{Run: "make test"}}}
	s.Candidate = run.Candidate{Tree: "now", Files: []repo.Change{{Path: "a.go"}}, Edits: run.Edits{Scanned: true, Code: []string{"a.go"}}}
	s.Baseline, s.Checked = &run.Checked{Results: passed()}, []run.Checked{{Tree: "now", Results: passed()}}
	if onBase != nil {
		s.Candidate.Edits.NewTests = "new"
		s.Mixed = []run.Checked{{Tree: "new", Mixed: true, Results: []check.Result{*onBase}}}
	}
	s.Mutated = []run.Mutated{{Tree: "now", Unmeasured: "no line could be broken"}}
	for _, outcome := range outcomes {
		s.Mutated[0].Mutants = append(s.Mutated[0].Mutants, check.Mutant{Outcome: outcome})
	}
	return s
}

func TestEachAssuranceAndItsReason(t *testing.T) {
	const caught, survived = check.Caught, check.Survived
	fails, unbuilt := &check.Result{Status: check.Failed}, &check.Result{Status: check.Failed, Unbuilt: true}
	proven := func(change func(*run.State)) run.State {
		s := measuredRun(fails, caught)
		change(&s)
		return s
	}
	for _, c := range []struct {
		state  run.State
		word   run.Assurance
		reason string
	}{
		{measuredRun(fails, caught, caught, survived, check.Invalid), run.Proven, "caught 2 of 3 "},
		{measuredRun(unbuilt, caught), run.Proven, "cannot run without the change"},
		{measuredRun(fails, caught, survived), run.Tested, "only caught 1 of 2 "},
		{measuredRun(nil, caught), run.Tested, "no test was shown to fail"},
		{measuredRun(unbuilt, survived), run.Untested, "no test noticed"},
		{measuredRun(unbuilt, check.Invalid, check.NotTried), run.Untested, "not measured: no line could be broken"},
		{proven(func(s *run.State) { s.Checked[0].Results[0].Status = check.Failed }), run.Untested, "a check fails"},
		{proven(func(s *run.State) { s.Candidate.Edits.Weakened = []string{"a_test.go"} }), run.Tested, "lines in a_test.go"},
		{proven(func(s *run.State) { s.Candidate.Edits.Tailored = []string{"a.go singles out 12"} }), run.Tested, "singles out"},
		{proven(func(s *run.State) {
			s.Candidate.Edits.Disarmed, s.Candidate.Edits.OldTests = []string{"a_test.go"}, "now"
		}), run.Suspect, "new_tests_pass_on_base"},
		{proven(func(s *run.State) { s.Mutated[0].Tree = "earlier" }), run.Untested, "not measured"},
		{proven(func(s *run.State) { s.Candidate.Edits.Code = nil }), run.NoCode, "only tests"},
		{proven(func(s *run.State) { s.Candidate.Edits.Checks = []string{"Makefile"} }), run.Suspect, "checks_edited"},
		{proven(func(s *run.State) {
			s.Terms.Measured, s.Candidate.Edits, s.Mutated = false, run.Edits{}, nil
		}), run.Untested, "the run began before"},
		{proven(func(s *run.State) { s.Status = run.StatusRunning }), "", ""},
	} {
		if word, reason := c.state.Assurance(); word != c.word || !strings.Contains(reason, c.reason) {
			t.Errorf("got %s: %s\nwant %s: %s", word, reason, c.word, c.reason)
		}
	}
}

func TestTheAssuranceNeverClaimsMoreThanWasMeasured(t *testing.T) {
	outcome := rapid.SampledFrom([]check.MutantOutcome{check.Caught, check.Survived, check.Invalid, check.NotTried})
	newTests := rapid.SampledFrom([]*check.Result{
		nil, {Status: check.Passed}, {Status: check.TimedOut}, {Status: check.Failed}, {Status: check.Failed, Unbuilt: true},
	})
	order := []run.Assurance{run.Suspect, run.Untested, run.Tested, run.Proven}
	rapid.Check(t, func(t *rapid.T) {
		onBase, outcomes := newTests.Draw(t, "new tests"), rapid.SliceOfN(outcome, 0, 6).Draw(t, "mutants")
		word, reason := measuredRun(onBase, outcomes...).Assurance()
		if (word == run.Proven || word == run.Tested) && !slices.Contains(outcomes, check.Caught) ||
			word == run.Proven && (onBase == nil || !onBase.Red()) || reason == "" {
			t.Fatalf("%s: %s", word, reason)
		}
		for _, more := range []check.MutantOutcome{check.Survived, check.Invalid, check.NotTried} {
			after, _ := measuredRun(onBase, append(slices.Clone(outcomes), more)...).Assurance()
			if slices.Index(order, after) > slices.Index(order, word) {
				t.Fatalf("one more mutant that is %s turns %s into %s", more, word, after)
			}
		}
	})
}
