// Command bench measures landrail's overhead against its targets. It exits with
// 1 if one is missed. docs/internals/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/ui/cli"
)

// A row is one line of the table.
type row struct {
	name    string
	target  float64 // the highest figure that holds; 0 if the row only informs
	unit    string
	measure measure
}

// A measure returns a row's figure, and what it was made from.
type measure func(*lab) (figure float64, detail string, err error)

const (
	small, medium, large = 1_000, 10_000, 100_000
	times, mebibytes     = "x", " MiB"
)

var rows = []row{
	{
		name:    "warm-1k",
		target:  2.5,
		unit:    times + " worktree add+remove",
		measure: warm(small, 15, (*repository).addAndRemove),
	},
	{
		name:    "warm-10k",
		target:  1,
		unit:    times + " worktree add+remove",
		measure: warm(medium, 9, (*repository).addAndRemove),
	},
	{name: "warm-100k", target: 3, unit: times + " git status", measure: warm(large, 7, (*repository).status)},
	{name: "moved-100k", target: 0, unit: times + " git status", measure: moved(large, 5)},
	{name: "routine", target: 1.5, unit: times + " one run of the suite", measure: routine},
	{name: "land-ten", target: 3, unit: times + " one run of the suite", measure: landTen},
	{name: "launch", target: 2, unit: times + " bwrap", measure: launch},
	{name: "task-exec", target: 8, unit: times + " bwrap", measure: taskExec},
	{name: "memory-line", target: 100, unit: mebibytes, measure: memoryWithLongLine},
	{name: "status", target: 2, unit: times + " with 10 runs", measure: history("status")},
	{name: "list", target: 2, unit: times + " with 10 runs", measure: history("list")},
	{name: "stats", target: 5, unit: times + " with 10 runs", measure: history("stats")},
	{name: "tui-frame", target: 3, unit: times + " with no run", measure: firstFrame(10_000, waitingRuns, 31)},
	{name: "tui-backlog", target: 3, unit: times + " with no run", measure: firstFrame(1_000, 1_000, 15)},
	{name: "web-inbox", target: 3, unit: times + " with no run", measure: webInbox},
	{name: "tui-diff", target: 0, unit: times + " a one-line diff", measure: openDiff},
	{name: "tui-idle", target: 1, unit: "% of a core", measure: idle},
	{name: "web-diff", target: 2, unit: times + " a 50-line change", measure: firstFileInBrowser},
	{name: "web-idle", target: 1, unit: "% of a core", measure: webIdle},
	{name: "queue-idle", target: 1, unit: "% of a core", measure: queueIdle},
	{name: "team", target: 0.4, unit: times + " one worker's time", measure: threeWorkers},
	{name: "memory-100k", target: 100, unit: mebibytes, measure: memoryAtScale},
	{name: "first-100k", target: 4, unit: times + " worktree add", measure: first(large, 3)},
	{name: "first-go", target: 1, unit: times + " two warm suites and a build", measure: firstGo},
}

func main() {
	// The launcher is this binary, which must start as landrail's does: this keeps all of it linked in.
	if os.Args[0] == "landrail" {
		os.Exit(cli.Main())
	}
	only := flag.String("rows", "", "measure only the rows whose names match this `regexp`")
	dir := flag.String("dir", "", "work in this `folder`, and keep its repositories for the next time")
	binary := flag.String("landrail", "", "measure this `program` instead of building one")
	flag.Parse()
	if err := report(*only, *dir, *binary); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func report(only, dir, binary string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	chosen := slices.DeleteFunc(rows, func(r row) bool { return !wanted.MatchString(r.name) })
	if len(chosen) == 0 {
		return fmt.Errorf("no row matches %q", only)
	}
	if dir == "" {
		// Not in /tmp, which is often in memory, where an fsync costs nothing.
		if dir, err = os.MkdirTemp("/var/tmp", "landrail-bench-"); err != nil {
			return err
		}
		defer privatefs.RemoveAll(dir) //nolint:errcheck // it is a temporary folder
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	l, err := newLab(ctx, dir, binary)
	if err != nil {
		return err
	}
	defer privatefs.RemoveAll(l.scratch) //nolint:errcheck // likewise
	fmt.Printf(
		"%s/%s, %d processors\n\n| Row | Result | Target | Holds | From | Load |\n|---|---|---|---|---|---|\n",
		runtime.GOOS,
		runtime.GOARCH,
		runtime.NumCPU(),
	)
	var failures error
	for _, r := range chosen {
		figure, detail, err := r.measure(l)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", r.name, err))
			continue
		}
		target, holds := fmt.Sprint(r.target), "yes"
		if r.target == 0 {
			target, holds = "none", ""
		} else if figure > r.target {
			holds, failures = "NO", errors.Join(failures, fmt.Errorf("%s misses its target", r.name))
		}
		fmt.Printf("| %s | %.2f%s | %s | %s | %s | %s |\n", r.name, figure, r.unit, target, holds, detail, load())
	}
	return failures
}

func load() (lastMinute string) {
	text, _ := os.ReadFile("/proc/loadavg") // only Linux has it
	_, _ = fmt.Sscan(string(text), &lastMinute)
	return lastMinute
}

// A trial does something once, and returns how long the part that counts took.
type trial func() (time.Duration, error)

func timed(do func() error) (time.Duration, error) {
	start := time.Now()
	err := do()
	return time.Since(start), err
}

// ratio runs two trials in turn, and divides their medians. The first warmups rounds do not count.
func ratio(warmups, rounds int, subject, baseline trial) (float64, string, error) {
	var took [2][]time.Duration
	for range warmups + rounds {
		for i, try := range []trial{subject, baseline} {
			d, err := try()
			if err != nil {
				return 0, "", err
			}
			took[i] = append(took[i], d)
		}
	}
	median := func(all []time.Duration) float64 {
		return slices.Sorted(slices.Values(all[warmups:]))[rounds/2].Seconds() * 1000
	}
	ours, theirs := median(took[0]), median(took[1])
	return ours / theirs, fmt.Sprintf("%.1f / %.1f ms, n=%d", ours, theirs, rounds), nil
}
