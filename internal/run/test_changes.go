package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check"
)

// SomeTests names the first few tests of a list that was cut from total, for a message.
func SomeTests(tests []check.Test, total int) string {
	const few = 5
	var names []string
	for _, test := range tests[:min(len(tests), few)] {
		name := test.Name
		if test.Suite != "" && !strings.Contains(name, test.Suite) {
			name += " (" + test.Suite + ")"
		}
		names = append(names, safetext.Name(name))
	}
	if more := max(total, len(tests)) - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

// FailingTests says which tests keep a check red, or returns "" if that is not known.
func FailingTests(result check.Result) string {
	var parts []string
	if changes := result.Changes; changes != nil {
		if n := changes.Counts.NewlyFailing; n > 0 {
			parts = append(parts, "newly failing: "+SomeTests(changes.NewlyFailing, n))
		}
		if n := changes.Counts.StillFailing; n > 0 {
			parts = append(parts, "failing on the base too: "+SomeTests(changes.StillFailing, n))
		}
	}
	if result.HidesFailure() {
		parts = append(parts, "the command exits with status 0 although a test fails")
	}
	return strings.Join(parts, "; ")
}

// withFailingTests names the commands of red checks, and then their failing tests.
func withFailingTests(results []check.Result) string {
	parts := []string{commands(results)}
	for _, result := range results {
		if tests := FailingTests(result); tests != "" {
			parts = append(parts, tests)
		}
	}
	return strings.Join(parts, "; ")
}

// TestNotes says, a line each, which failures were not held against the candidate.
func (s State) TestNotes() (notes []string) {
	checks := s.Checks()
	if checks == nil {
		return nil
	}
	for _, result := range checks.Results {
		changes := result.Changes
		if changes == nil {
			continue
		}
		if len(changes.Flaky) > 0 {
			notes = append(notes, "flaky without the change too: "+SomeTests(changes.Flaky, 0))
		}
		if result.Waived() {
			names := SomeTests(changes.StillFailing, changes.Counts.StillFailing)
			notes = append(notes, "failing as on the base, and waived earlier ("+changes.Waived+"): "+names)
		}
	}
	return notes
}

// worseThan reports whether a red check fails in a way that an earlier red result of it did not.
func worseThan(now, before check.Result) bool {
	if now.Changes != nil && now.Changes.Counts.NewlyFailing > 0 {
		return true
	}
	if before.Tests == nil {
		return false
	}
	// How far a check gets before its time limit is a matter of chance.
	endedBefore := before.Status != check.TimedOut
	if now.Tests == nil {
		return endedBefore && before.Tests.Passed > 0
	}
	cutShort := now.Status == check.TimedOut || len(newIn(now.Tests.Unfinished, before.Tests.Unfinished)) > 0
	unbuilt := len(newIn(now.Tests.Unbuilt, before.Tests.Unbuilt)) > 0
	return now.Changes != nil && now.Tests.Passed < before.Tests.Passed && (unbuilt || endedBefore && cutShort)
}

// failsBeyondWaiver reports whether a merged tree fails in a test that the accepted tree was not seen to fail in.
// The branch may have added that test, so it need not count as newly failing.
func failsBeyondWaiver(merged, accepted check.Result) bool {
	if merged.Changes == nil || merged.Tests == nil || accepted.Tests == nil {
		return false
	}
	flaky := filtered(merged.Changes.Flaky, func(test check.Test) bool { return test.Status == check.Failed })
	return merged.Tests.Failed > merged.Changes.Counts.StillFailing+len(flaky)
}

func newIn(now, before []string) []string {
	return filtered(now, func(name string) bool { return !slices.Contains(before, name) })
}

func unwaived(results []check.Result) []check.Result {
	return filtered(results, func(result check.Result) bool { return !result.Waived() })
}

// baseTests returns the result of check i on the base, or the zero result.
func (s State) baseTests(i int) check.Result {
	if s.Baseline == nil || i >= len(s.Baseline.Results) {
		return check.Result{}
	}
	return s.Baseline.Results[i]
}

// dropStaleComparison forgets the candidate's checks if a new baseline has failing tests that they were not
// compared with.
func (s *State) dropStaleComparison(measured Checked) {
	checks := s.Checks()
	if checks == nil || !s.Terms.Measured || len(checks.Results) != len(measured.Results) {
		return
	}
	for i, base := range measured.Results {
		if base.Red() && base.Tests != nil && checks.Results[i].Changes != nil {
			s.dropChecksOf(s.Candidate.Tree)
			return
		}
	}
}

// testResultFlags lists what each test's result shows and a check's exit status does not.
func (s State) testResultFlags() (flags riskFlags) {
	checks := s.Checks()
	if checks == nil || !s.Terms.Measured {
		return nil
	}
	var unrun, lost []string
	var unsteady []check.Test
	anyRan := slices.ContainsFunc(checks.Results, func(result check.Result) bool { return result.Ran() > 0 })
	for i, result := range checks.Results {
		if why := whyNoTestsRan(result, s.baseTests(i), anyRan); why != "" {
			unrun = append(unrun, commands([]check.Result{result})+" passes, but "+why)
		}
		changes := result.Changes
		if changes == nil {
			continue
		}
		if n := changes.Counts.Removed; n > 0 {
			lost = append(lost, Count(n, "test", "tests")+" of the base did not run: "+SomeTests(changes.Removed, n))
		}
		if n := changes.Counts.NewlySkipped; n > 0 {
			lost = append(lost, Count(n, "test is", "tests are")+" now skipped: "+SomeTests(changes.NewlySkipped, n))
		}
		unsteady = append(unsteady, changes.Unsteady...)
	}
	if len(unrun) > 0 {
		flags.add(FlagNoTestsRan, "%s", strings.Join(unrun, "; "))
	}
	if len(lost) > 0 {
		flags.add(FlagTestsRemoved, "%s", strings.Join(lost, "; "))
	}
	if len(unsteady) > 0 {
		flags.add(FlagFlaky, "with the change, the same test both passed and failed, which was not seen without it: %s",
			SomeTests(unsteady, 0))
	}
	return flags
}

// whyNoTestsRan says why a check's pass is empty, or returns "". A project that never had tests
// is no concern while another check runs some.
func whyNoTestsRan(now, base check.Result, anyRan bool) string {
	if now.Status != check.Passed {
		return ""
	}
	if now.Tests == nil {
		if base.Ran() == 0 {
			return ""
		}
		return "it reported no test results, and on the base it ran " + Count(base.Ran(), "test", "tests")
	}
	ended := now.Tests.Unfinished
	if base.Tests != nil && now.Ran() > 0 {
		ended = newIn(ended, base.Tests.Unfinished)
	}
	switch {
	case len(ended) > 0:
		return "it ended before reporting the tests of " + SomePaths(ended)
	case now.Ran() > 0:
		return ""
	case base.Ran() > 0:
		return "it ran no test, and on the base it ran " + Count(base.Ran(), "test", "tests")
	case !anyRan:
		return "it ran no test"
	}
	return ""
}
