package check

// MaxNamed is how many tests one list of a [TestChanges] names.
const MaxNamed = 50

// TestChanges compares the tests of a check with the base's result of the same check. Its JSON is a stored format.
// Each list has at most [MaxNamed] tests, and Counts has the full lengths.
type TestChanges struct {
	// Added has the tests that ran and that the base did not have, under this name or another.
	Added []Test `json:"added,omitempty"`
	// Removed has the base's tests that no longer run. A renamed or moved test is not among them.
	Removed []Test `json:"removed,omitempty"`
	// NewlySkipped has the tests that ran on the base and are now skipped.
	NewlySkipped []Test `json:"newly_skipped,omitempty"`
	// NewlyFailing has the failing tests that did not fail on the base, new tests included.
	NewlyFailing []Test `json:"newly_failing,omitempty"`
	// StillFailing has the tests that fail on both sides.
	StillFailing []Test `json:"still_failing,omitempty"`
	// Repaired has the tests that failed on the base and now pass.
	Repaired []Test `json:"repaired,omitempty"`
	// Flaky has the tests that both pass and fail without the change. They are in no other list.
	Flaky []Test `json:"flaky,omitempty"`
	// Unsteady has the tests that both pass and fail with the change, and were not seen to vary without it.
	Unsteady []Test     `json:"unsteady,omitempty"`
	Counts   TestCounts `json:"counts,omitzero"`
	// Waived is the reason with which the person earlier waived every test of StillFailing for the repository.
	Waived string `json:"waived,omitempty"`
}

// TestCounts has the full length of each list of a [TestChanges].
type TestCounts struct {
	Added        int `json:"added,omitempty"`
	Removed      int `json:"removed,omitempty"`
	NewlySkipped int `json:"newly_skipped,omitempty"`
	NewlyFailing int `json:"newly_failing,omitempty"`
	StillFailing int `json:"still_failing,omitempty"`
	Repaired     int `json:"repaired,omitempty"`
}

// ID identifies a test among those of one check.
func (t Test) ID() string { return t.Suite + "\x00" + t.Name }

// Ran returns the number of tests that ran to a result. It is zero if the tests were not counted.
func (r Result) Ran() int {
	if r.Tests == nil {
		return 0
	}
	return r.Tests.Passed + r.Tests.Failed
}

// HidesFailure reports whether the check's command succeeded although a test failed.
func (r Result) HidesFailure() bool {
	return r.Exit == 0 && r.Status != TimedOut && r.Tests != nil && r.Tests.Failed > 0
}

// Waived reports whether the check fails only in tests that the person has waived for the repository.
func (r Result) Waived() bool { return r.Changes != nil && r.Changes.Waived != "" }
