package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/browser"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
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

// A checkRunner holds all that differs between the kinds of check. Each serves one execution of one check.
type checkRunner interface {
	// sandboxSpec returns the sandbox that the check gets on a checkout.
	sandboxSpec(ctx context.Context, terms run.Terms, checkout []sandbox.Mount, use toolchain.Use) (sandbox.Spec, error)
	// command sets the program of spec and its stdout. Text for the log goes to out.
	// A command that must not be started is a refusedCommand.
	command(spec sandbox.Spec, out io.Writer) (sandbox.Spec, error)
	// saveOutput keeps what the check made besides its log, in files of the step whose names go on with name.
	saveOutput(state run.State, name string, result *check.Result, log io.Writer) error
	// confirmPass takes back a pass if the output shows that the check did not do its work.
	confirmPass(
		ctx context.Context,
		terms run.Terms,
		checkout []sandbox.Mount,
		output string,
		result *check.Result,
	) error
	// judge settles the result of the run's check with that index. It reports whether it moved the checkout.
	judge(
		ctx context.Context,
		state run.State,
		checkout []sandbox.Mount,
		index int,
		result *check.Result,
	) (moved bool, err error)
	// diagnosable returns the command that a diagnosis reads, and whether it may be run again as an experiment.
	diagnosable() (command string, repeatable bool)
}

// runnerFor returns a new runner of the check's kind.
func (p *Performer) runnerFor(c config.Check) checkRunner {
	shell := shellRunner{performer: p, config: c}
	switch c.Kind() {
	case config.BrowserCheck:
		return browserRunner{shellRunner: shell, shots: &browser.Screenshots{Check: *c.Browser}}
	case config.HookCheck:
		return hookRunner{shellRunner: shell}
	default:
		return shell
	}
}

// A refusedCommand says why a check's command cannot be run safely.
type refusedCommand struct{ error }

// runCheck runs a check in a sandbox within its time limit, and logs its output.
func (p *Performer) runCheck(
	ctx context.Context,
	access run.Access,
	spec sandbox.Spec,
	c config.Check,
	runner checkRunner,
	log io.Writer,
) (result check.Result, err error) {
	redacted := p.deps.Redactor.Writer(log)
	out := safetext.Writer(redacted)
	defer func() { err = errors.Join(err, out.Close(), redacted.Close()) }()

	fmt.Fprintf(out, "$ %s\n", c.Run)
	spec, err = runner.command(spec, out)
	if refusal, refused := errors.AsType[refusedCommand](err); refused {
		fmt.Fprintf(out, "[landrail did not run this, because %s]\n", refusal)
		return check.Result{Command: c.Run, Status: check.NotStarted, Exit: exitNotExecutable}, nil
	} else if err != nil {
		return check.Result{}, err
	}
	spec.Stderr = out

	timeout := cmp.Or(time.Duration(c.Timeout), defaultCheckTimeout)
	limited, cancel := awake.WithTimeout(ctx, timeout)
	defer cancel()
	start := time.Now()
	result.Command = c.Run
	result.Exit, result.Denied, err = p.runRenaming(limited, access, spec)
	result.Took = since(start)
	if fault.Is(err, fault.ResourceLimit) {
		result.Status = check.Failed
		return result, p.overLimit(c, err, out)
	}
	result.Status = resultOf(result.Exit)
	if ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		result.Status, err = check.TimedOut, nil
		fmt.Fprintf(out, "\n[landrail ended the check after %s]\n", config.Duration(timeout))
	}
	return result, err
}

func resultOf(exit int) check.Status {
	switch exit {
	case 0:
		return check.Passed
	case exitNotFound, exitNotExecutable:
		return check.NotStarted
	}
	return check.Failed
}

// runAsCheck adds the variables, hosts and services that the checks were granted.
func (p *Performer) runAsCheck(
	ctx context.Context,
	access run.Access,
	spec sandbox.Spec,
) (exit int, denied []string, err error) {
	spec.Env = spec.Env.With(p.deps.Env.Only(access.Env...)...)
	spec.Mounts = p.withCopies(spec.Mounts)
	served := map[int]string{}
	for _, address := range access.Services {
		port, err := egress.Service(address)
		if err != nil {
			return 0, nil, err
		}
		if other, taken := served[port.Number]; taken {
			return 0, nil, fault.New(fault.InvalidConfig,
				"the services %s and %s would both be port %d in the sandbox", other, address, port.Number).
				Then("keep one of them in .landrail/config.yaml")
		}
		served[port.Number], spec.Ports = address, append(slices.Clip(spec.Ports), port)
	}
	// With no host listed the proxy allows nothing, but it can say what was asked for.
	gateway, err := egress.New(egress.Config{Hosts: access.Network.Checks, Host: p.deps.Env})
	if err != nil {
		return 0, nil, err
	}
	defer gateway.Close()
	if err := gateway.OpenFor(p.deps.Sandbox); err != nil {
		return 0, nil, err
	}
	for _, port := range gateway.Ports() {
		// A listed port of the host's loopback may be a service too.
		if served[port.Number] == "" {
			spec.Ports = append(spec.Ports, port)
		}
	}
	spec.Env = spec.Env.With(gateway.Env()...)
	exit, err = p.deps.Sandbox.Run(ctx, spec)
	return exit, gateway.Denied(), err
}
