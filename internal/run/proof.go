package run

import (
	"slices"

	"github.com/landrail/landrail/internal/check"
)

// A TestProof is what the new and repaired tests did without the change.
type TestProof struct {
	// Fails means that a test which passes on the candidate ran on the base's code and failed or hung there.
	Fails bool
	// NewCodeOnly means that tests fail there, but only because they use code that the base lacks. Fails is then false.
	NewCodeOnly bool
	// Tests names some of the tests in question. It is empty if the tests were not counted.
	Tests []string
}

// TestProof returns what was measured of the new and repaired tests without the change.
func (s State) TestProof() TestProof {
	shown := s.newTests()
	var failing, repaired []string
	if shown == proofFailed || shown == proofUnbuilt {
		failing, _ = s.newlyFailing(shown == proofUnbuilt)
	}
	newCode := shown == proofUnbuilt
	// A test that was edited into passing, or whose runner was, is not repaired.
	edited, _ := s.oldTests()
	for _, i := range s.testChecks() {
		changes := s.Checks().Results[i].Changes
		if changes == nil || len(edited) > 0 || len(s.Candidate.Edits.Checks) > 0 {
			continue
		}
		repaired = append(repaired, namesOfTests(changes.Repaired)...)
		base := s.ResultOnBase(i).Tests
		unbuilt := len(s.Candidate.Edits.Inseparable) > 0 || base != nil && len(base.Unbuilt) > 0
		newCode = newCode || unbuilt && changes.Counts.Added > 0
	}
	switch {
	case shown == proofFailed, shown == proofUnfinished:
		return TestProof{Fails: true, Tests: union(failing, repaired...)}
	case len(repaired) > 0:
		return TestProof{Fails: true, Tests: repaired}
	}
	return TestProof{NewCodeOnly: newCode, Tests: failing}
}

// newlyFailing names and counts the tests that fail on the base's code, either for lack of new code or otherwise.
func (s State) newlyFailing(unbuilt bool) (names []string, count int) {
	if mixed := s.mixedResults(NewTests); mixed != nil && mixed.Mixed {
		for _, result := range mixed.Results {
			if result.Red() && result.Changes != nil && result.Unbuilt == unbuilt {
				names = append(names, namesOfTests(result.Changes.NewlyFailing)...)
				count += result.Changes.Counts.NewlyFailing
			}
		}
	}
	return names, count
}

// brokenOldTests names the base's tests that fail on the candidate's code, as far as they were counted.
func (s State) brokenOldTests() (names []string) {
	mixed := s.mixedResults(OldTests)
	for _, i := range s.testChecks() {
		switch result, now := mixed.Results[i], s.Checks().Results[i].Changes; {
		case !result.Red():
		case mixed.Mixed && result.Changes != nil:
			names = append(names, namesOfTests(result.Changes.NewlyFailing)...)
		case !mixed.Mixed && now != nil: // Only tests changed, so this is the baseline.
			names = append(names, namesOfTests(now.Repaired)...)
		}
	}
	return names
}

// testsInDoubt reports whether a check's own counts say that its pass covers less than it did on the base.
func (s State) testsInDoubt() bool {
	return slices.ContainsFunc(s.testChecks(), func(i int) bool {
		result := s.Checks().Results[i]
		if result.Tests == nil {
			return s.ResultOnBase(i).Tests != nil
		}
		return result.Tests.Passed == 0 || len(result.Tests.Unfinished) > 0 ||
			result.Changes != nil && result.Changes.Counts.Removed+result.Changes.Counts.NewlySkipped > 0
	})
}

// addedTests counts the tests that the candidate's checks ran and the base's did not.
func (s State) addedTests() (count int) {
	for _, i := range s.testChecks() {
		if changes := s.Checks().Results[i].Changes; changes != nil {
			count += changes.Counts.Added
		}
	}
	return count
}

func namesOfTests(tests []check.Test) (names []string) {
	for _, test := range tests {
		names = append(names, test.Name)
	}
	return names
}

// ResultOnBase returns the whole result of a check on the base, or the zero result.
func (s State) ResultOnBase(i int) check.Result {
	if s.Baseline == nil || i >= len(s.Baseline.Results) {
		return check.Result{}
	}
	return s.Baseline.Results[i]
}
