// Command replay hands the last commits of real checkouts to landrail, one at a time, as if an agent had
// written them. It prints each commit's flags and assurance, and then the share of each word.
// docs/internals/performance.md gives the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/landrail/landrail/bench/internal/rig"
	"github.com/landrail/landrail/internal/base/privatefs"
)

// options holds the command line.
type options struct {
	checkouts   []string
	commits     int
	check       string // empty means that landrail finds the checks
	environment string // empty means only a plain PATH
	landrail    string // empty means that one is built
	keep        string // empty means a temporary folder
	limit       time.Duration
}

func main() {
	var o options
	flag.IntVar(&o.commits, "n", 15, "how many first-parent commits to replay from each checkout")
	flag.StringVar(&o.check, "check", "", "run this `command` in place of the checks that landrail finds")
	flag.StringVar(&o.environment, "env", "", "take the owner's variables from this `file` of NAME=value lines")
	flag.StringVar(&o.landrail, "landrail", "", "measure this `program` instead of building one")
	flag.StringVar(&o.keep, "keep", "", "keep the logs and state folders in this new `folder`")
	flag.DurationVar(&o.limit, "limit", 10*time.Minute, "the time that one commit's run may take")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench/replay [options] CHECKOUT...")
		flag.PrintDefaults()
	}
	flag.Parse()
	if o.checkouts = flag.Args(); len(o.checkouts) == 0 || o.commits < 1 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := report(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(1)
	}
}

// report writes each commit's row as soon as it is known, and then the totals.
func report(ctx context.Context, o options, out io.Writer) error {
	if _, err := os.Stat(o.environment); o.environment != "" && err != nil {
		return err
	}
	env, err := rig.LoadEnvironment(o.environment)
	if err != nil {
		return err
	}
	scratch, err := rig.ScratchFolder(o.keep)
	if err != nil {
		return err
	}
	if o.keep == "" {
		defer privatefs.RemoveAll(scratch) //nolint:errcheck // it is a temporary folder
	}
	program, err := rig.LandrailProgram(ctx, o.landrail, scratch)
	if err != nil {
		return err
	}
	var rows []row
	for i, dir := range o.checkouts {
		h := history{check: o.check, Rig: rig.Rig{
			Program: program, Env: env, Limit: o.limit, Scratch: filepath.Join(scratch, strconv.Itoa(i+1)),
		}}
		commits, err := h.open(ctx, dir, o.commits)
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		for _, c := range commits {
			r := h.replay(ctx, c)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			fmt.Fprint(out, r)
			rows = append(rows, r)
		}
	}
	return writeTotals(out, rows)
}
