package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/proc"
)

const (
	routineSuite = "python3 -B -m unittest"

	routineCode = `def fee(weight):
    if weight > 10:
        return weight * 2
    return 5
`
	routineTest = `import unittest

from fees import fee


class Fees(unittest.TestCase):
    def test_light(self):
        self.assertEqual(fee(10), 5)
`
	slowTest = `import time
import unittest


class Slow(unittest.TestCase):
    def test_waits(self):
        start = time.monotonic()
        time.sleep(10)
        self.assertGreater(time.monotonic() - start, 9)
`
	// routineChange adds a rule to the function, for heavier parcels each time, and a test of that rule.
	routineChange = `off=$(wc -l <fees.py); n=$((100 * off)); ` +
		`sed -i "1a\    if weight > $n:\n        return weight - $off" fees.py; ` +
		`printf "\n    def test_over_$n(self):\n        self.assertEqual(fee($((n + 1))), $((n + 1 - off)))\n" ` +
		`>>test_fees.py`
)

// routine measures runs that each change code and add a test, after the previous one has landed.
func routine(l *lab) (float64, string, error) {
	r := &repository{lab: l, dir: filepath.Join(l.scratch, "routine")}
	write := func(name, text string) error { return os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o644) }
	err := errors.Join(os.Mkdir(r.dir, 0o700),
		write("fees.py", routineCode), write("test_fees.py", routineTest), write("test_slow.py", slowTest),
		r.git("init", "--initial-branch=main"),
		r.git("config", "user.name", "Bench"), r.git("config", "user.email", "bench@localhost"),
		r.git("add", "--all"), r.git("commit", "--message=Start"))
	if err != nil {
		return 0, "", err
	}
	h, err := l.newHome(routineChange)
	if err != nil {
		return 0, "", err
	}
	suite := proc.Command{Args: []string{"/bin/sh", "-c", routineSuite}, Dir: r.dir, Env: l.env}
	return ratio(1, 3,
		func() (time.Duration, error) { return h.runAndLand(r) },
		func() (time.Duration, error) { return timed(func() error { return proc.Run(l.ctx, suite) }) })
}

// runAndLand times a run that must end proven, which takes mixed runs and mutants. Landing it is not timed.
func (h *home) runAndLand(r *repository) (time.Duration, error) {
	out, took, err := h.command(r.dir, "run", "--json", "--check", routineSuite, "Add a rule")
	if err != nil {
		return 0, err
	}
	report := gjson.ParseBytes(out)
	if report.Get("state").Str != "ready" || report.Get("assurance").Str != "proven" {
		return 0, fmt.Errorf("the run did not end ready and proven: %.4000s", out)
	}
	id := report.Get("id").String()
	for _, args := range [][]string{{"accept", id}, {"land", id, "--commit"}} {
		if _, _, err := h.command(r.dir, args...); err != nil {
			return 0, err
		}
	}
	return took, nil
}
