// Command checkouts measures whether landrail, with no configuration, runs the
// tests of real repositories as their owners' shells do. It exits with 1 if a
// target is missed. docs/internals/performance.md gives the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/landrail/landrail/bench/internal/rig"
	"github.com/landrail/landrail/internal/base/privatefs"
)

// options holds the command line.
type options struct {
	dir       string
	names     []string // none means every checkout in dir
	landrail  string   // empty means that one is built
	keep      string   // empty means a temporary folder
	parallel  int
	limit     time.Duration
	shellOnly bool
}

func main() {
	var o options
	flag.StringVar(&o.landrail, "landrail", "", "measure this `program` instead of building one")
	flag.StringVar(&o.keep, "keep", "", "keep each checkout's logs and state folder in this new `folder`")
	flag.IntVar(&o.parallel, "parallel", 2, "how many checkouts to measure at a time")
	flag.DurationVar(&o.limit, "limit", 10*time.Minute, "the time that one test command or one landrail may take")
	flag.BoolVar(&o.shellOnly, "shell-only", false, "try the descriptions in the shell, and leave landrail out")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench/checkouts [options] DIR [NAME...]")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() == 0 || o.parallel < 1 {
		flag.Usage()
		os.Exit(2)
	}
	o.dir, o.names = flag.Arg(0), flag.Args()[1:]
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := report(ctx, o, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "checkouts:", err)
		os.Exit(1)
	}
}

// report measures the checkouts and writes the table to out. Each row also goes to progress as soon as it is known.
func report(ctx context.Context, o options, out, progress io.Writer) error {
	checkouts, err := loadCheckouts(o.dir, o.names)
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
	if !o.shellOnly {
		if o.landrail, err = rig.LandrailProgram(ctx, o.landrail, scratch); err != nil {
			return err
		}
	}
	rows := make([]row, len(checkouts))
	var group errgroup.Group
	group.SetLimit(o.parallel)
	for i, c := range checkouts {
		group.Go(func() error {
			t := &trial{checkout: c, options: o, scratch: filepath.Join(scratch, "checkouts", c.name)}
			rows[i] = t.measure(ctx)
			if ctx.Err() == nil {
				fmt.Fprintln(progress, rows[i])
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return writeTable(out, rows, o.shellOnly)
}
