package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/safetext"
)

// readyTarget is the percentage of the checkouts that pass in the shell that must be ready in landrail.
const readyTarget = 95

const header = `| Checkout | Shell | landrail | Questions | Calls | Calls before a question | Breakage | Time | Checks |
|---|---|---|--:|--:|--:|---|--:|---|`

// A row is what was measured on one checkout.
type row struct {
	name        string
	shellPasses bool
	harmless    outcome // zero if the run was not made
	broken      outcome // likewise
	took        time.Duration
	err         error // why the measurement is incomplete
}

// questions counts those of both runs, since an answer should be remembered.
func (r row) questions() int { return r.harmless.questions + r.broken.questions }

func (r row) paidFirst() int { return r.harmless.paidFirst + r.broken.paidFirst }

// ready reports whether the harmless change passed real checks, with at most one question.
// Checks that let the breakage through were not the real suite.
func (r row) ready() bool {
	return r.harmless.State == "ready" && len(r.harmless.doubts()) == 0 && r.questions() <= 1 && r.caught()
}

// caught reports whether the broken change ended the run, by failing a check that passes on the base.
func (r row) caught() bool {
	return r.err == nil && r.broken.State == "failed" &&
		slices.Contains([]string{"checks_failed", "no_progress"}, r.broken.Code) &&
		slices.ContainsFunc(r.broken.Checks, catches)
}

func catches(c checkResult) bool { return c.Result == "failed" && c.Base == "passed" }

// String draws the row as a line of a Markdown table.
func (r row) String() string {
	shell, result, breakage := "fails", r.harmless.describe(), "not tried"
	switch {
	case r.shellPasses:
		shell = "passes"
	case r.err != nil:
		shell = "unknown"
	}
	if r.err != nil {
		result = "error: " + r.err.Error()
	}
	switch {
	case r.caught():
		breakage = "caught"
	case r.broken.State != "" || r.broken.Code != "":
		breakage = "MISSED: " + r.broken.describe()
	}
	cells := []string{
		r.name, shell, result,
		strconv.Itoa(r.questions()), strconv.Itoa(r.harmless.Spend.Calls), strconv.Itoa(r.paidFirst()),
		breakage, fmt.Sprintf("%.0f s", r.took.Seconds()), r.describeChecks(),
	}
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(safetext.Line(cell), "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

func (o outcome) describe() string {
	words := slices.DeleteFunc(append([]string{o.State, o.Code}, o.doubts()...), func(s string) bool { return s == "" })
	if len(words) == 0 {
		return "not run"
	}
	return strings.Join(words, ", ")
}

// describeChecks lists the checks that landrail chose for the change.
// It marks those that did not pass, and those that caught the breakage.
func (r row) describeChecks() string {
	var checks []string
	for _, c := range r.harmless.Checks {
		caught := func(b checkResult) bool { return b.Command == c.Command && b.Dir == c.Dir && catches(b) }
		text := "`" + c.Command + "`"
		if c.Dir != "" {
			text += " in " + c.Dir
		}
		switch {
		case c.Unaffected:
			continue
		case c.LeftOut != "":
			text += " (left out: " + c.LeftOut + ")"
		case c.Result != "passed":
			text += fmt.Sprintf(" (%s; base %s)", c.Result, c.Base)
		case slices.ContainsFunc(r.broken.Checks, caught):
			text += " (caught it)"
		}
		checks = append(checks, text)
	}
	return strings.Join(checks, ", ")
}

// writeTable prints the rows and their totals, and returns an error for each target that they miss.
func writeTable(out io.Writer, rows []row, shellOnly bool) (missed error) {
	var passing, ready, unasked, caught, paidFirst int
	fmt.Fprintln(out, header)
	for _, r := range rows {
		fmt.Fprintln(out, r)
		if r.err != nil {
			missed = errors.Join(missed, fmt.Errorf("%s could not be measured", safetext.Name(r.name)))
		}
		if r.shellPasses {
			passing++
		}
		if r.ready() {
			ready++
		}
		if r.ready() && r.questions() == 0 {
			unasked++
		}
		if r.caught() {
			caught++
		}
		if r.paidFirst() > 0 {
			paidFirst++
		}
	}
	fmt.Fprintf(out, "\nPass in the shell: %d of %d\n", passing, len(rows))
	if passing == 0 {
		return errors.Join(missed, errors.New("no checkout passes in the shell; -keep FOLDER keeps the logs"))
	}
	if shellOnly {
		return missed
	}
	fmt.Fprintf(out, "Ready on the real tests with at most one question: %d of %d (%d%%), %d with no question\n",
		ready, passing, 100*ready/passing, unasked)
	fmt.Fprintf(out, "Caught the breakage: %d of %d\n", caught, passing)
	fmt.Fprintf(out, "Paid for a call before a question: %d of %d\n", paidFirst, passing)
	if 100*ready < readyTarget*passing {
		missed = errors.Join(missed, fmt.Errorf("fewer than %d%% are ready", readyTarget))
	}
	if caught < passing {
		missed = errors.Join(missed, errors.New("not every breakage was caught"))
	}
	if paidFirst > 0 {
		missed = errors.Join(missed, errors.New("calls were paid for before a question"))
	}
	return missed
}
