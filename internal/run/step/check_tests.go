package step

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/results"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

const (
	// testsExt ends the name of a check's list of tests.
	testsExt = ".tests"
	// resultsTarget is where a check finds the helpers that report its tests.
	resultsTarget = "/landrail-tests"
)

// countingTests reads a shell check's tests while it runs, and lists them in a file of the step
// whose name goes on with name. It never changes the check's status.
func (p *Performer) countingTests(state run.State, name string, runCheck checkFunc) checkFunc {
	attempts := 0
	return func(
		ctx context.Context,
		access run.Access,
		spec sandbox.Spec,
		c config.Check,
		runner checkRunner,
		log io.Writer,
	) (result check.Result, err error) {
		if c.Kind() != config.ShellCheck {
			return runCheck(ctx, access, spec, c, runner, log)
		}
		scratch, err := privatefs.NewScratch(Scratch(p.deps.Paths), "tests-")
		if err != nil {
			return result, err
		}
		defer func() { err = errors.Join(err, scratch.Remove()) }()
		collector, err := p.collectTests(scratch.Dir+"/tests", c, &access, &spec)
		if err != nil {
			return result, err
		}
		ctx = context.WithValue(ctx, collectorKey{}, collector)
		if result, err = runCheck(ctx, access, spec, c, runner, io.MultiWriter(log, collector)); err != nil {
			return result, err
		}
		suffix := name + testsExt
		if attempts++; attempts > 1 { // the result of an earlier attempt may be the one that stands
			suffix = fmt.Sprintf("%s-%d%s", name, attempts, testsExt)
		}
		err = p.saveTests(state, suffix, collector, &result)
		return result, err
	}
}

// collectorKey is the key of a running check's collector in its context.
type collectorKey struct{}

// forgetTests drops what a check has reported so far, because it is about to be run again.
func forgetTests(ctx context.Context) error {
	if collector, counting := ctx.Value(collectorKey{}).(*results.Collector); counting {
		return collector.Restart()
	}
	return nil
}

// collectTests makes a collector in dir, and joins it to a check's sandbox.
func (p *Performer) collectTests(
	dir string,
	c config.Check,
	access *run.Access,
	spec *sandbox.Spec,
) (*results.Collector, error) {
	root := p.deps.Repo.Root()
	site := results.Site{Dir: dir, Inside: resultsTarget, Root: sandbox.Locate(p.deps.Sandbox, *spec, root)}
	site.Command, site.Folder = c.Run, c.Dir
	if sandbox.Unmounted(p.deps.Sandbox) {
		site.Inside = dir
	}
	for _, mount := range spec.Mounts {
		if mount.Target == spec.Dir {
			site.Checkout = mount.Source
		}
	}
	// The granted variables are added now, so that the collector extends them and is not overridden by them.
	spec.Env = spec.Env.With(p.deps.Env.Only(access.Env...)...)
	access.Env = nil
	collector, err := results.New(site, spec.Env)
	if err != nil {
		return nil, err
	}
	spec.Env = spec.Env.With(collector.Variables...)
	spec.Mounts = append(
		slices.Clip(spec.Mounts),
		sandbox.Mount{Source: dir, Target: site.Inside, Access: sandbox.Writable},
	)
	inspect := spec.Inspect
	spec.Inspect = func(written string) {
		if collector.Inspect(written); inspect != nil {
			inspect(written)
		}
	}
	return collector, nil
}

// saveTests gives a result its tests, or the reason why they are not counted.
func (p *Performer) saveTests(state run.State, suffix string, from *results.Collector, result *check.Result) error {
	if result.Status == check.TimedOut {
		result.Uncounted = "the check was ended before it finished"
		return nil
	}
	var list []byte
	report, refusal := from.Finish(p.deps.Redactor.String)
	if refusal == nil {
		list, refusal = results.EncodeList(report.Tests)
	}
	if refusal != nil {
		result.Uncounted = safetext.Line(p.deps.Redactor.String(refusal.Error()))
		return nil
	}
	var err error
	result.Tests = report.Counts()
	result.Tests.List, err = p.writeLog(state, suffix, func(file io.Writer) error {
		_, err := file.Write(list)
		return err
	})
	return err
}

// testsOf returns every test of a result of this run, sorted by runner, suite and name.
// It returns none if they were not counted.
func (p *Performer) testsOf(result check.Result) ([]check.Test, error) {
	if result.Tests == nil || result.Tests.List.Name == "" {
		return nil, nil
	}
	list, err := Excerpt(p.deps.Logs, result.Tests.List, results.MaxListBytes, p.deps.Vault)
	if err != nil {
		return nil, err
	}
	return results.DecodeList(strings.NewReader(list))
}
