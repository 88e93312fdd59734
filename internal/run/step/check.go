package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/check/browser"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// defaultCheckTimeout applies to a check that names none.
const defaultCheckTimeout = 15 * time.Minute

// The statuses with which a shell says that it could not start a command.
const (
	exitNotExecutable = 126
	exitNotFound      = 127
)

// A selection says which of the terms' checks run.
type selection func(index int, check config.Check) bool

// check runs the checks on the base or on the candidate.
func (p *Performer) check(
	ctx context.Context,
	state run.State,
	use toolchain.Use,
	applies selection,
) (run.Event, error) {
	step, start := state.Pending, time.Now()
	limited, cancel := context.WithTimeout(ctx, time.Duration(step.Timeout))
	defer cancel()
	results, err := p.runChecks(limited, state, step.Tree, use, applies)
	if limited.Err() != nil {
		return run.Checked{Tree: step.Tree, Took: since(start), Unfinished: true}, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	return run.Checked{Tree: step.Tree, Results: results, Took: since(start)}, nil
}

// touching says whether a check has anything to do with these changes.
func touching(files []workspace.Change) selection {
	return func(_ int, check config.Check) bool {
		return len(check.Paths) == 0 ||
			slices.ContainsFunc(files, func(file workspace.Change) bool { return config.Match(check.Paths, file.Path) })
	}
}

// onBase leaves out a hook, which has nothing staged there, unless it is required.
func onBase(_ int, check config.Check) bool {
	return check.Hook == "" || check.Hooks == config.HooksRequired
}

// runChecks runs each check in a sandbox of its own, so none sees what another wrote.
func (p *Performer) runChecks(
	ctx context.Context,
	state run.State,
	tree string,
	use toolchain.Use,
	applies selection,
) ([]run.CheckResult, error) {
	var failure *setupFailure
	if err := p.setUp(ctx, state, tree); errors.As(err, &failure) {
		return failure.forChecks(state.Terms.Checks), nil
	} else if err != nil {
		return nil, err
	}
	checkout, err := p.checkoutForChecks(ctx, state.Run, state.Terms, tree, use)
	if err != nil {
		return nil, err
	}
	results := make([]run.CheckResult, len(state.Terms.Checks))
	for i, check := range state.Terms.Checks {
		results[i] = run.CheckResult{Command: check.Run, Result: run.Skipped}
		if !applies(i, check) {
			continue
		}
		if check.Hooks == config.HooksOff {
			results[i].Unrun = "`hooks` is off in .landrail/config.yaml"
			continue
		}
		result, err := p.runLogged(ctx, state, checkout, use, check, fmt.Sprintf("-%02d", i+1))
		switch {
		case err != nil:
		case state.Pending.Kind == run.Baseline && result.Result.Red():
			var output string
			if output, err = Excerpt(p.Logs, result.Log, evidenceLimit, p.Vault); err == nil {
				result.Withheld, err = p.diagnose(ctx, state.Terms, checkout, check, result, output)
			}
		case check.Hook != "":
			result, err = p.judgeHook(ctx, state, checkout, i, result)
			if err == nil && i+1 < len(results) { // another hook follows, and the checkout may have moved
				checkout, err = p.checkoutForChecks(ctx, state.Run, state.Terms, tree, use)
			}
		}
		if err != nil {
			return nil, err
		}
		results[i] = result
	}
	return results, nil
}

// runLogged runs one check on a checkout, with a log of its own.
func (p *Performer) runLogged(
	ctx context.Context,
	state run.State,
	checkout []sandbox.Mount,
	use toolchain.Use,
	check config.Check,
	name string,
) (run.CheckResult, error) {
	p.Activity(check.Run)
	state.Terms.Access = state.Terms.Access.For(check)
	place, err := p.furnishCheck(ctx, state.Terms, checkout, use, check)
	if err != nil {
		return run.CheckResult{}, err
	}
	var result run.CheckResult
	log, err := p.writeLog(state, name+LogExt, func(log io.Writer) (err error) {
		if check.Browser == nil {
			result, err = p.runCheck(ctx, state.Terms.Access, place, check, log)
			return err
		}
		film := &browser.Screenshots{Check: *check.Browser}
		place.Stdout = film
		if result, err = p.runCheck(ctx, state.Terms.Access, place, check, log); err == nil {
			result.Screenshots, err = p.keepScreenshots(state, name, film, log)
		}
		return err
	})
	result.Log = log
	return result, err
}

func (p *Performer) furnishCheck(
	ctx context.Context,
	terms run.Terms,
	checkout []sandbox.Mount,
	use toolchain.Use,
	check config.Check,
) (sandbox.Spec, error) {
	if check.Hook != "" {
		return p.furnishHook(ctx, terms, checkout, use, check)
	}
	return p.furnish(ctx, terms, checkout, use)
}

// shellIn enters the folder inside the sandbox, so that a candidate which removed it fails the check.
func shellIn(dir, script string) []string {
	return []string{"/bin/sh", "-c", `cd -- "$1" || exit 127; exec /bin/sh -c "$2"`, "sh", dir, script}
}

// runCheck logs the check's output. A browser check's stdout is its screenshots, and goes to spec's.
func (p *Performer) runCheck(
	ctx context.Context,
	access run.Access,
	spec sandbox.Spec,
	check config.Check,
	log io.Writer,
) (run.CheckResult, error) {
	redacted := p.Redactor.Writer(log)
	out := safetext.Writer(redacted)
	fmt.Fprintf(out, "$ %s\n", check.Run)
	script, err := shellscript.Strict(check.Run)
	if err != nil && check.Browser == nil {
		fmt.Fprintf(out, "[landrail did not run this, because %s]\n", err)
		result := run.CheckResult{Command: check.Run, Result: run.NotStarted, Exit: exitNotExecutable}
		return result, errors.Join(out.Close(), redacted.Close())
	}
	switch dir := filepath.Join(spec.Dir, check.Dir); {
	case check.Browser != nil:
		if spec, err = p.withBrowser(spec, dir, *check.Browser); err != nil {
			return run.CheckResult{}, errors.Join(err, out.Close(), redacted.Close())
		}
	case check.Hook != "":
		spec.Args, spec.Stdout = shellIn(dir, fmt.Sprintf(hookScript, check.Run)), out
	default:
		spec.Args, spec.Stdout = shellIn(dir, script), out
	}
	spec.Stderr = out

	timeout := cmp.Or(time.Duration(check.Timeout), defaultCheckTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, start := run.CheckResult{Command: check.Run}, time.Now()
	result.Exit, result.Denied, err = p.runAsCheck(limited, access, spec)
	result.Took = since(start)
	result.Result = resultOf(result.Exit)
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		result.Result, err = run.TimedOut, nil
		fmt.Fprintf(out, "\n[landrail ended the check after %s]\n", config.Duration(timeout))
	}
	return result, errors.Join(err, out.Close(), redacted.Close())
}

func resultOf(exit int) run.Result {
	switch exit {
	case 0:
		return run.Passed
	case exitNotFound, exitNotExecutable:
		return run.NotStarted
	}
	return run.Failed
}

// runAsCheck adds the variables, hosts and services that the checks were granted.
func (p *Performer) runAsCheck(
	ctx context.Context,
	access run.Access,
	spec sandbox.Spec,
) (exit int, denied []string, err error) {
	spec.Env = spec.Env.With(p.Env.Only(access.Env...)...)
	served := map[int]string{}
	for _, address := range access.Services {
		port, err := egress.Service(address)
		if err != nil {
			return 0, nil, err
		}
		if other, taken := served[port.Number]; taken {
			return 0, nil, fault.New(fault.InvalidConfig, "the services %s and %s would both be port %d in the sandbox", other, address, port.Number).
				Then("keep one of them in .landrail/config.yaml")
		}
		served[port.Number], spec.Ports = address, append(slices.Clip(spec.Ports), port)
	}
	// With no host listed the proxy allows nothing, but it can say what was asked for.
	gateway, err := egress.New(egress.Config{Hosts: access.Network.Checks, Host: p.Env})
	if err != nil {
		return 0, nil, err
	}
	defer gateway.Close()
	if err := gateway.OpenFor(p.Sandbox); err != nil {
		return 0, nil, err
	}
	for _, port := range gateway.Ports() {
		// A listed port of the host's loopback may be a service too.
		if served[port.Number] == "" {
			spec.Ports = append(spec.Ports, port)
		}
	}
	spec.Env = spec.Env.With(gateway.Env()...)
	exit, err = p.Sandbox.Run(ctx, spec)
	return exit, gateway.Denied(), err
}
