package results

import (
	"errors"
	"os"
	"slices"

	"github.com/landrail/landrail/internal/base/proc"
)

// A Site says where a check runs.
type Site struct {
	// Dir is an empty folder of the host's that the check can write, and Inside is where the check finds it.
	Dir, Inside string
	// Root is the repository's root as the check finds it, and Checkout is the host's folder that is shown there.
	Root, Checkout string
	// Command is the check's command, and Folder is where it starts, from the root.
	Command, Folder string
}

// A Collector gathers the tests of one execution of a check. The check's output is to be written to it.
type Collector struct {
	// Variables are to be added to the check's environment.
	Variables []string

	site    Site
	lines   lineWriter
	output  outputReaders
	written *Report
}

// outputReaders read the runners whose ordinary output tells enough.
type outputReaders struct {
	golang goSummary
	cargo  cargoOutput
	ctest  ctestOutput
	tap    tapOutput
}

func (o *outputReaders) line(text string) {
	o.golang.line(text)
	o.cargo.line(text)
	// What ctest shows of a test's output belongs to that test.
	if o.ctest.line(text); !o.ctest.open && !o.cargo.open {
		o.tap.line(text)
	}
}

// New prepares to collect from a check that has this environment.
func New(site Site, env proc.Env) (c *Collector, err error) {
	c = &Collector{site: site, written: &Report{}}
	c.lines.each = c.output.line
	c.Variables, err = c.install(env)
	return c, err
}

// Write reads a part of the check's output, which must have no escape sequences. It never fails.
func (c *Collector) Write(p []byte) (int, error) { return c.lines.Write(p) }

// Inspect reads the report files in a folder of what the check wrote in its checkout.
func (c *Collector) Inspect(written string) { c.written = readWritten(written, c.site.Checkout) }

// Restart forgets what was collected, before the check is tried again.
func (c *Collector) Restart() error {
	c.lines.flush()
	c.output, c.written = outputReaders{}, &Report{}
	return c.emptyReports()
}

// Finish returns the tests once every process of the check is dead. Each text passes through redact.
// An error says why the tests are not counted. If one runner's cannot be, none are, since a part would pass for the whole.
func (c *Collector) Finish(redact func(string) string) (*Report, error) {
	root, err := os.OpenRoot(c.site.Dir)
	if err != nil {
		return nil, errors.New("the folder of the tests' reports cannot be read")
	}
	defer root.Close()
	c.lines.flush()
	c.output.cargo.end()
	c.output.ctest.end()

	all := readGoReports(root, goDir)
	if c.output.golang.ranBinary && len(all.Runners) == 0 {
		all.refuse(errors.New("go test was not started through PATH, has its own -exec, or ran benchmarks"))
	}
	all.include(&c.output.golang.Report)
	all.include(&c.output.cargo.Report)
	all.include(&c.output.ctest.Report)
	all.include(c.readProbes(root))

	// A runner that was read above may also speak one of the common formats.
	tap := c.output.tap.finish()
	if slices.Contains(all.Runners, nodeRunner) {
		tap = &Report{}
	}
	for _, common := range []*Report{c.written, tap} {
		if !all.repeats(common) {
			all.include(common)
		}
	}
	if all.err != nil {
		return nil, all.err
	}
	if len(all.Runners) == 0 && len(all.Unbuilt) == 0 {
		return nil, ErrNoRunner
	}
	all.tidy(redact)
	return all, nil
}
