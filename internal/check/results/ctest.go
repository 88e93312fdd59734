package results

import (
	"errors"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check"
)

const ctestRunner = "ctest"

var (
	// A repeated test has no "1/3" before it.
	ctestResult = lazyregexp.New(`^ *(?:\d+/(\d+))? +Test +#(\d+): (.+?) \.+(?:   |\*\*\*)(.+?) +[\d.]+ sec$`)
	ctestEnd    = lazyregexp.New(`^\d+% tests passed`)
)

// ctestOutput reads what ctest prints.
type ctestOutput struct {
	Report
	open     bool
	expected int
	numbered map[string]int // the index of each test of this run, by its number
}

func (c *ctestOutput) line(text string) {
	switch {
	case c.err != nil:
	case strings.HasPrefix(text, "Test project /") && !c.open:
		c.open, c.expected, c.numbered = true, 0, map[string]int{}
	case !c.open:
	case text == "No tests were found!!!":
		c.open = false
		c.saw(ctestRunner)
	case strings.HasPrefix(text, "Total Tests: "): // it only listed them
		c.open = false
	case strings.HasSuffix(text, " sec"):
		if match := ctestResult().FindStringSubmatch(text); match != nil {
			c.result(match[1], match[2], match[3], match[4])
		}
	case ctestEnd().MatchString(text):
		c.open = false
		c.saw(ctestRunner)
		if len(c.numbered) == 0 {
			c.refuse(errors.New("the output of ctest does not name its tests"))
		} else if len(c.numbered) < c.expected {
			c.unfinished(ctestRunner)
		}
	}
}

func (c *ctestOutput) result(total, number, name, outcome string) {
	if expected, err := strconv.Atoi(total); err == nil {
		c.expected = expected
	}
	test := check.Test{Name: name, Status: check.Failed, Detail: outcome, Runner: ctestRunner}
	switch outcome {
	case "Passed":
		test.Status, test.Detail = check.Passed, ""
	case "Skipped", "Not Run (Disabled)":
		test.Status, test.Detail = check.Skipped, ""
	}
	if i, repeated := c.numbered[number]; repeated { // ctest goes by the last try
		c.Tests[i].Status = test.Status
		return
	}
	c.numbered[strings.Clone(number)] = len(c.Tests)
	c.add(test)
}

func (c *ctestOutput) end() {
	if c.open {
		c.refuse(errors.New("the output of ctest is cut short"))
	}
}
