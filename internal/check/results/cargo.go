package results

import (
	"errors"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check"
)

const cargoRunner = "cargo test"

var (
	cargoTarget  = lazyregexp.New(`^ +Running (?:unittests )?(\S+) \((?:.*/)?([^/]+)-[0-9a-f]{16}\)$`)
	cargoStart   = lazyregexp.New(`^running (\d+) tests?$`)
	cargoEnd     = lazyregexp.New(`^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored;`)
	cargoUnbuilt = lazyregexp.New("^error: could not compile `([^`]+)`")
	// cargoDoctest matches a name such as "src/lib.rs - add (line 5)", whose number changes with any edit above it.
	cargoDoctest = lazyregexp.New(`^(.*?) ?\(line \d+\)`)
)

// cargoOutput reads what cargo test prints. Each of its targets is a suite.
type cargoOutput struct {
	Report
	suite    string
	open     bool // between a target's first line and its summary
	first    int  // the index of the open target's first test
	expected int
	waiting  string // a test whose result will follow its own output
	recap    bool   // in the part that repeats the output of tests, which may quote another run
	failure  int    // the index of the test whose output is being repeated, or -1
	failed   map[string]int
}

func (c *cargoOutput) line(text string) {
	switch {
	case c.err != nil:
	case c.open && strings.HasPrefix(text, "test result: "):
		c.summary(text)
	case c.open && c.recap:
		c.repeated(text)
	case strings.HasPrefix(text, "     Running "):
		if match := cargoTarget().FindStringSubmatch(text); match != nil {
			c.end()
			c.suite = match[2] + " " + match[1]
		}
	case strings.HasPrefix(text, "   Doc-tests "):
		c.end()
		c.suite = strings.TrimPrefix(text, "   Doc-tests ") + " doctests"
	case strings.HasPrefix(text, "running "):
		if match := cargoStart().FindStringSubmatch(text); match != nil {
			c.end()
			c.expected, _ = strconv.Atoi(match[1])
			c.open, c.first, c.failure, c.failed = true, len(c.Tests), -1, map[string]int{}
		}
	case strings.HasPrefix(text, "error: could not compile "):
		if match := cargoUnbuilt().FindStringSubmatch(text); match != nil {
			c.unbuilt(match[1])
		}
	case !c.open:
	case text == "failures:" || text == "successes:":
		c.recap = true
	default:
		c.result(text)
	}
}

func (c *cargoOutput) result(text string) {
	if name, rest, found := strings.Cut(text, " ... "); found && strings.HasPrefix(name, "test ") {
		c.waiting, text = strings.TrimSuffix(name[len("test "):], " - should panic"), rest
	}
	test := check.Test{Suite: c.suite, Name: c.waiting, Runner: cargoRunner}
	switch {
	case c.waiting == "":
		return
	case text == "ok" || strings.HasPrefix(text, "ok <"):
		test.Status = check.Passed
	case strings.HasPrefix(text, "FAILED"):
		test.Status = check.Failed
		c.failed[strings.Clone(c.waiting)] = len(c.Tests)
	case text == "ignored" || strings.HasPrefix(text, "ignored, "):
		test.Status = check.Skipped
	default:
		return
	}
	if match := cargoDoctest().FindStringSubmatch(test.Name); match != nil {
		test.Name = strings.TrimSuffix(match[1], " -")
	}
	c.waiting = ""
	c.add(test)
}

// repeated gives each failed test its output.
func (c *cargoOutput) repeated(text string) {
	if name, found := strings.CutSuffix(text, " stdout ----"); found || text == "failures:" {
		if c.failure, found = c.failed[strings.TrimPrefix(name, "---- ")]; !found {
			c.failure = -1
		}
	} else if c.failure >= 0 && text != "" && c.text < maxText {
		detail := &c.Tests[c.failure].Detail
		c.text -= len(*detail)
		*detail = withLine(*detail, text)
		c.text += len(*detail)
	}
}

func (c *cargoOutput) summary(text string) {
	match := cargoEnd().FindStringSubmatch(text)
	if match == nil {
		return
	}
	read := (&Report{Tests: c.Tests[c.first:]}).Counts()
	agrees := match[1] == strconv.Itoa(read.Passed) && match[2] == strconv.Itoa(read.Failed) &&
		match[3] == strconv.Itoa(read.Skipped)
	switch {
	case !agrees && c.recap && read.Total() == c.expected:
		return // a test has quoted it
	case !agrees:
		c.refuse(errors.New("the output of cargo test does not name each of its tests"))
	}
	c.saw(cargoRunner)
	numberNamesakes(c.Tests[c.first:])
	c.open, c.recap, c.waiting = false, false, ""
}

// end closes a target that printed no summary. Another program may say "running 3 tests", so the target must be known.
func (c *cargoOutput) end() {
	if c.open && c.suite != "" {
		c.saw(cargoRunner)
		c.unfinished(c.suite)
	} else if c.open && len(c.Tests) > c.first {
		c.refuse(errors.New("the output of cargo test is cut short"))
	}
	c.open, c.recap, c.waiting = false, false, ""
}
