// Package results reads the outcome of each test from a check, whatever its command is.
//
// A Collector serves one execution of one check. It has three sources: the reports that its helpers leave for
// runners that can be observed from inside, the check's output, and report files that the check wrote.
// All of them come from the check, so they are read in bounded memory and trusted no more than its exit status.
package results

import (
	"errors"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check"
)

// The limits of what is read from one check.
const (
	maxTests       = 200_000
	maxText        = 16 << 20 // of all names and details together
	maxName        = 1000
	maxDetail      = 600
	maxLine        = 16 << 10
	maxReportBytes = 256 << 20
	maxReports     = 20_000
	maxSuitesNamed = 50
)

var (
	errTooMany  = errors.New("the check reported more tests than landrail reads")
	errTooLarge = errors.New("a report of the tests is larger than landrail reads")
	// ErrNoRunner means that nothing in the check reported any tests.
	ErrNoRunner = errors.New("no test runner that landrail can read reported anything")
)

// A Report is what the runners of one check said.
type Report struct {
	Tests   []check.Test
	Runners []string
	// Unfinished and Unbuilt are as in check.Tests.
	Unfinished, Unbuilt []string

	text int   // the size of Tests
	err  error // the first reason not to count
}

// Counts sums the report up.
func (r *Report) Counts() *check.Tests {
	counts := &check.Tests{Runner: strings.Join(r.Runners, ", "), Unfinished: r.Unfinished, Unbuilt: r.Unbuilt}
	for _, test := range r.Tests {
		switch test.Status {
		case check.Passed:
			counts.Passed++
		case check.Skipped:
			counts.Skipped++
		default:
			counts.Failed++
		}
	}
	return counts
}

// refuse records a reason not to count the tests.
func (r *Report) refuse(err error) {
	if r.err == nil {
		r.err = err
	}
}

// saw records that a runner ran, though perhaps no test.
func (r *Report) saw(runner string) { r.Runners = withName(r.Runners, runner) }

func (r *Report) unfinished(suite string) { r.Unfinished = withName(r.Unfinished, suite) }

func (r *Report) unbuilt(suite string) { r.Unbuilt = withName(r.Unbuilt, suite) }

func withName(names []string, name string) []string {
	if len(names) >= maxSuitesNamed || slices.Contains(names, name) {
		return names
	}
	return append(names, strings.Clone(name))
}

// add records a test, unless a limit has been reached.
func (r *Report) add(test check.Test) {
	if test.Status != check.Failed {
		test.Detail = ""
	}
	test.Detail = strings.TrimSpace(test.Detail)
	r.text += len(test.Suite) + len(test.Name) + len(test.File) + len(test.Detail)
	if len(r.Tests) >= maxTests || r.text > maxText {
		r.refuse(errTooMany)
	}
	if r.err == nil {
		// A part of a line would keep the whole line in memory.
		test.Name, test.Detail = strings.Clone(test.Name), strings.Clone(test.Detail)
		r.Tests = append(r.Tests, test)
	}
}

// include adds all that another report says.
func (r *Report) include(other *Report) {
	r.refuse(other.err)
	for _, test := range other.Tests {
		r.add(test)
	}
	for _, runner := range other.Runners {
		r.saw(runner)
	}
	for _, suite := range other.Unfinished {
		r.unfinished(suite)
	}
	for _, suite := range other.Unbuilt {
		r.unbuilt(suite)
	}
}

// repeats reports whether most of another report's tests are in this one, as when a runner that was
// observed also writes JUnit XML. Formats differ in what they put before a test's own name.
func (r *Report) repeats(other *Report) bool {
	known := map[string]bool{}
	for _, test := range r.Tests {
		known[lastWord(test.Name)] = true
	}
	found := 0
	for _, test := range other.Tests {
		if known[lastWord(test.Name)] {
			found++
		}
	}
	return found*2 > len(other.Tests)
}

func lastWord(name string) string { return name[strings.LastIndexAny(name, " .:/>")+1:] }

// clip cuts text to at most limit bytes of valid UTF-8.
func clip(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// withLine adds a line to the text of a failure while that is short. It keeps lines whole, because
// a secret that was cut in two would no longer be redacted.
func withLine(detail, line string) string {
	if len(detail) >= maxDetail {
		return detail
	}
	return detail + strings.TrimSpace(line) + "\n"
}
