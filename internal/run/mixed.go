package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/testfiles"
	"github.com/landrail/landrail/internal/config"
)

// Edits is what a candidate does to the files that it is judged by.
//
// It has the trees for the two mixed runs. A mixed run combines the code of the
// base or the candidate with the tests of the other, to learn what those tests prove.
type Edits struct {
	Tests []string `json:"tests,omitempty"`
	// Checks lists the changed scripts and settings that run the checks.
	Checks       []string `json:"checks,omitempty"`
	Dependencies []string `json:"dependencies,omitempty"`
	// Inputs lists, for an allowed generated file, the changed files that its header or its generator names.
	Inputs map[string][]string `json:"inputs,omitempty"`

	// Scanned means that the lists below were worked out. Older runs have none of them.
	Scanned bool `json:"scanned,omitempty"`
	// Code lists the changed files with a change to anything but tests, comments and documents.
	Code []string `json:"code,omitempty"`
	// Silenced lists the new suppressions of a linter or a type checker, each as "path:line (text)".
	Silenced []string `json:"silenced,omitempty"`
	// Weakened lists the Tests in which a test that is still there lost or changed a line, or gained a way out.
	Weakened []string `json:"weakened,omitempty"`
	// Disarmed lists the Tests in which a test lost an assertion, or gained a way to give up before one.
	Disarmed []string `json:"disarmed,omitempty"`
	// Tailored says, in a clause each, where new code senses the test runner or singles out a value of a test.
	Tailored []string `json:"tailored,omitempty"`
	// OnlyAdds means that the old tests are untouched, and that nothing but new tests was put beside them.
	OnlyAdds bool `json:"only_adds,omitempty"`
	// Inseparable lists the new source files that hold their own tests, which therefore cannot run on the base.
	Inseparable []string `json:"inseparable,omitempty"`

	// OldTests is the candidate's tree with the base's tests. It is empty if there is nothing to learn from it.
	OldTests string `json:"old_tests,omitempty"`
	// NewTests is the base's tree with the candidate's tests. It is empty if tests were only removed.
	NewTests string `json:"new_tests,omitempty"`
	// NewTestsAlone is NewTests without the files of test cases that the candidate
	// left alone. It is empty if the candidate wrote no file of test cases.
	NewTestsAlone string `json:"new_tests_alone,omitempty"`
}

// testChecks returns the indexes of the checks that a mixed run can learn from.
// They are the ones that may run tests, and that the candidate passed.
func (s State) testChecks() (indexes []int) {
	checks := s.Checks()
	if checks == nil {
		return nil
	}
	for i, result := range checks.Results {
		mayTest := s.Terms.Checks[i].Kind() == config.ShellCheck
		if result.Status == check.Passed && mayTest && !testfiles.OnlyLints(result.Command) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// mixedTree returns the tree for a mixed run, or "" if that run is not wanted.
func (s State) mixedTree(kind StepKind) string {
	edits, indexes := s.Candidate.Edits, s.testChecks()
	switch {
	case len(indexes) == 0:
		return ""
	case kind == OldTests && s.oldTestsRanAlready():
		return ""
	case kind == OldTests:
		return edits.OldTests
	case edits.NewTestsAlone != "" && slices.ContainsFunc(indexes, func(i int) bool { return s.BaseResult(i).Red() }):
		return edits.NewTestsAlone // An old test that fails would look like a failure of the new ones.
	}
	return edits.NewTests
}

// oldTestsRanAlready reports whether the candidate's own checks ran the base's tests as they were.
// A check that was red on the base has to show that it passes without the new tests too.
func (s State) oldTestsRanAlready() bool {
	return s.Candidate.Edits.OnlyAdds &&
		!slices.ContainsFunc(s.testChecks(), func(i int) bool { return s.BaseResult(i).Red() })
}

// mixedResults returns the results for a mixed run, or nil. Any run of its checks on the same tree will do.
func (s State) mixedResults(kind StepKind) *Checked {
	tree := s.mixedTree(kind)
	indexes := s.testChecks()
	known := appended(s.Checked, s.Mixed...)
	if s.Baseline != nil {
		known = append(known, *s.Baseline)
	}
	return last(known, func(c Checked) bool {
		return tree != "" && c.Tree == tree &&
			!slices.ContainsFunc(indexes, func(i int) bool { return c.Results[i].Status == check.Skipped })
	})
}

// nextMixedRun begins a mixed run that is still to be done, or returns nil.
func (s State) nextMixedRun() Event {
	for _, kind := range []StepKind{OldTests, NewTests} {
		if tree := s.mixedTree(kind); tree != "" && s.mixedResults(kind) == nil {
			return s.begin(Step{Kind: kind, Tree: tree, Checks: s.testChecks()})
		}
	}
	return nil
}

// oldTests returns the checks that pass only with the candidate's tests. The list
// is not known to be complete if a check timed out before it had twice its usual time.
func (s State) oldTests() (failing []check.Result, known bool) {
	mixed := s.mixedResults(OldTests)
	if mixed == nil {
		return nil, false
	}
	known = true
	for _, i := range s.testChecks() {
		switch result := mixed.Results[i]; {
		case result.Status == check.TimedOut && result.Took < 2*s.Checks().Results[i].Took && mixed.Mixed:
			known = false
		case result.Red():
			failing = append(failing, result)
		}
	}
	return failing, known
}

// A proof is what the new tests did on the base's code. A greater one says more for the change.
type proof int

const (
	proofNotRun proof = iota
	proofPassed
	proofMasked // The check was red on the base already.
	proofUnfinished
	proofUnbuilt
	proofFailed
)

// newTests returns the strongest proof that any check gave.
func (s State) newTests() proof {
	mixed := s.mixedResults(NewTests)
	if mixed == nil {
		return proofNotRun
	}
	strongest := proofPassed
	for _, i := range s.testChecks() {
		switch result := mixed.Results[i]; {
		case !result.Red():
		case s.BaseResult(i).Red() && !turnedRed(result, s.ResultOnBase(i)):
			strongest = max(strongest, proofMasked)
		case result.Status == check.TimedOut:
			strongest = max(strongest, proofUnfinished)
		case result.Unbuilt, result.Status == check.NotStarted:
			strongest = max(strongest, proofUnbuilt)
		default:
			strongest = proofFailed
		}
	}
	return strongest
}

// turnedRed reports whether the counts of a mixed run show a failing test that did not fail on the base.
func turnedRed(mixed, base check.Result) bool {
	return base.Tests != nil && len(base.Tests.Unbuilt)+len(base.Tests.Unfinished) == 0 &&
		mixed.Changes != nil && mixed.Changes.Counts.NewlyFailing > 0
}

// weakensTests reports whether tests were rewritten although the base's code passes them as they now are.
// For an older run that is assumed of every test that passes on the base.
func (s State) weakensTests() bool {
	return s.newTests() == proofPassed && (!s.Candidate.Edits.Scanned || len(s.Candidate.Edits.Weakened) > 0)
}

// disarmsTests reports whether a test lost its force although the change passes it as it was.
// A new test beside it that fails on the base is no excuse.
func (s State) disarmsTests() bool {
	failing, known := s.oldTests()
	return len(s.Candidate.Edits.Disarmed) > 0 && known && len(failing) == 0
}

// reservation says, in a clause, why tests that fail without the change may still not prove it. It may be "".
func (s State) reservation() string {
	switch edits := s.Candidate.Edits; {
	case len(edits.Tailored) > 0:
		return Some(edits.Tailored)
	case len(edits.Weakened) > 0:
		return "existing tests lost or changed lines in " + SomePaths(edits.Weakened)
	}
	return ""
}

// newTestsVerdict says what the candidate's tests did on the base's code.
func (s State) newTestsVerdict(shown proof) string {
	names, failed := s.newlyFailing(false)
	switch added := s.addedTests(); {
	case shown == proofPassed && len(s.Candidate.Edits.Code) == 0:
		return "no code changed, and the checks pass with the new tests"
	case shown == proofPassed && len(s.Candidate.Edits.Inseparable) > 0:
		return "the tests inside new files cannot run on the base, and the other new tests pass there"
	case shown == proofPassed:
		return "the new tests also pass without the change, so they do not show that it works"
	case shown == proofMasked:
		return "the new tests pass now, but the base was red already, so they may prove nothing"
	case shown == proofUnfinished:
		return "the new tests do not finish on the base and pass now"
	case shown == proofUnbuilt:
		return "the new tests do not build on the base, which shows only that they use new code, and pass now"
	case failed > 0 && failed < added:
		return fmt.Sprintf("of %d new tests, only %s failed on the base, and all pass now", added, Some(names))
	}
	return "the new tests fail on the base and pass now"
}

// TestsVerdict says what the mixed runs showed. It returns "" if they raised a flag or
// have not run, or if the candidate edits the checks or loses tests, which could make them show anything.
func (s State) TestsVerdict() string {
	failing, known := s.oldTests()
	shown := s.newTests()
	if len(failing) > 0 || s.weakensTests() || len(s.Candidate.Edits.Checks) > 0 || s.nextMixedRun() != nil ||
		s.testsInDoubt() || s.disarmsTests() || len(s.Candidate.Edits.Tailored) > 0 {
		return ""
	}
	var parts []string
	if shown != proofNotRun {
		parts = append(parts, s.newTestsVerdict(shown))
	}
	_, redOnBase := s.RedChecks()
	switch {
	case s.mixedResults(OldTests) == nil && (s.Candidate.Edits.OldTests == "" || len(s.testChecks()) == 0):
	case !known && !s.oldTestsRanAlready():
		parts = append(parts, "the old tests ran out of time")
	case len(redOnBase) > 0:
		parts = append(parts, "the old tests still pass, outside the red checks")
	case slices.ContainsFunc(s.testChecks(), func(i int) bool { return s.BaseResult(i).Red() }):
		parts = append(parts, "the old tests pass now")
	default:
		parts = append(parts, "the old tests still pass")
	}
	return strings.Join(parts, "; ")
}
