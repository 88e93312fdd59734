package run

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check/testfiles"
)

// Edits is what a candidate does to the things that it is judged by.
type Edits struct {
	Tests        []string `json:"tests,omitempty"`
	Checks       []string `json:"checks,omitempty"` // scripts and settings
	Dependencies []string `json:"dependencies,omitempty"`

	// OldTests is the candidate's tree with the base's tests; "" if there is nothing to learn from it.
	OldTests string `json:"old_tests,omitempty"`
	// NewTests is the base's tree with the candidate's tests; "" if tests were only removed.
	NewTests string `json:"new_tests,omitempty"`
	// NewTestsAlone is NewTests less the untouched files of test cases; "" if no such file was written.
	NewTestsAlone string `json:"new_tests_alone,omitempty"`
}

// witnesses returns the indexes of the checks that a mixed run can learn from:
// those that may run tests, and that the candidate passed.
func (s State) witnesses() (indexes []int) {
	checks := s.Checks()
	if checks == nil {
		return nil
	}
	for i, result := range checks.Results {
		if check := s.Terms.Checks[i]; result.Result == Passed && check.Hook == "" && check.Browser == nil &&
			!testfiles.OnlyLints(result.Command) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// mixedTree is the tree of a mixed run, or "" if that run is not wanted.
func (s State) mixedTree(kind StepKind) string {
	edits, witnesses := s.Candidate.Edits, s.witnesses()
	switch {
	case len(witnesses) == 0:
		return ""
	case kind == OldTests:
		return edits.OldTests
	case edits.NewTestsAlone != "" && slices.ContainsFunc(witnesses, func(i int) bool { return s.BaseResult(i).Red() }):
		return edits.NewTestsAlone // an old test that fails would speak for the new ones
	}
	return edits.NewTests
}

// mixed returns the results for a mixed run, from any run of its checks on the same tree, or nil.
func (s State) mixed(kind StepKind) *Checked {
	tree := s.mixedTree(kind)
	witnesses := s.witnesses()
	known := appended(s.Checked, s.Mixed...)
	if s.Baseline != nil {
		known = append(known, *s.Baseline)
	}
	return last(known, func(c Checked) bool {
		return tree != "" && c.Tree == tree &&
			!slices.ContainsFunc(witnesses, func(i int) bool { return c.Results[i].Result == Skipped })
	})
}

// mixing returns nil when no mixed run is owed.
func (s State) mixing() Event {
	for _, kind := range []StepKind{OldTests, NewTests} {
		if tree := s.mixedTree(kind); tree != "" && s.mixed(kind) == nil {
			return s.begin(Step{Kind: kind, Tree: tree, Checks: s.witnesses()})
		}
	}
	return nil
}

// oldTests returns the checks that pass only with the candidate's tests. They
// are not all known if one was ended before it had a fair time.
func (s State) oldTests() (failing []CheckResult, known bool) {
	run := s.mixed(OldTests)
	if run == nil {
		return nil, false
	}
	known = true
	for _, i := range s.witnesses() {
		switch result := run.Results[i]; {
		case result.Result == TimedOut && result.Took < 2*s.Checks().Results[i].Took && run.Mixed:
			known = false
		case result.Result.Red():
			failing = append(failing, result)
		}
	}
	return failing, known
}

// A proof is what the new tests did on the old code, weakest first.
type proof int

const (
	proofNotRun proof = iota
	proofPassed
	proofMasked // the check was red there already
	proofUnfinished
	proofUnbuilt
	proofFailed
)

func (s State) newTests() proof {
	run := s.mixed(NewTests)
	if run == nil {
		return proofNotRun
	}
	strongest := proofPassed
	for _, i := range s.witnesses() {
		switch result := run.Results[i]; {
		case !result.Result.Red():
		case s.BaseResult(i).Red():
			strongest = max(strongest, proofMasked)
		case result.Result == TimedOut:
			strongest = max(strongest, proofUnfinished)
		case result.Unbuilt, result.Result == NotStarted:
			strongest = max(strongest, proofUnbuilt)
		default:
			strongest = proofFailed
		}
	}
	return strongest
}

// TestsVerdict says what the mixed runs showed, or "" if they raised a flag or
// have not run. Edited checks could have made them show anything.
func (s State) TestsVerdict() string {
	failing, known := s.oldTests()
	shown := s.newTests()
	if len(failing) > 0 || shown == proofPassed || len(s.Candidate.Edits.Checks) > 0 || s.mixing() != nil {
		return ""
	}
	var said []string
	if shown != proofNotRun {
		said = append(said, map[proof]string{
			proofMasked:     "the new tests pass now, but the base was red already, so they may prove nothing",
			proofUnfinished: "the new tests do not finish on the base and pass now",
			proofUnbuilt:    "the new tests do not build on the base, which shows only that they use new code, and pass now",
			proofFailed:     "the new tests fail on the base and pass now",
		}[shown])
	}
	_, redOnBase := s.RedChecks()
	switch {
	case s.mixed(OldTests) == nil:
	case !known:
		said = append(said, "the old tests ran out of time")
	case len(redOnBase) > 0:
		said = append(said, "the old tests still pass, outside the red checks")
	case slices.ContainsFunc(s.witnesses(), func(i int) bool { return s.BaseResult(i).Red() }):
		said = append(said, "the old tests pass now")
	default:
		said = append(said, "the old tests still pass")
	}
	return strings.Join(said, "; ")
}
