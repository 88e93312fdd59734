package report

import "github.com/landrail/landrail/internal/check"

// TestCounts says how the tests of one check ended.
type TestCounts struct {
	// Passed is the number of tests that passed.
	Passed int `json:"passed"`
	// Failed is the number of tests that failed.
	Failed int `json:"failed"`
	// Skipped is the number of tests that were skipped.
	Skipped int `json:"skipped"`
}

func testCounts(tests *check.Tests) *TestCounts {
	if tests == nil {
		return nil
	}
	return &TestCounts{Passed: tests.Passed, Failed: tests.Failed, Skipped: tests.Skipped}
}
