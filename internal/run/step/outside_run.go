package step

import (
	"context"
	"errors"
	"io"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/diagnose"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// Streams are the standard input and outputs of a command.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	Terminal bool
}

// A Trial is the outcome of one command in the checks' sandbox.
type Trial struct {
	// Exit is the command's exit status.
	Exit int `json:"exit"`
	// Denied lists the hosts that the sandbox refused.
	Denied []string `json:"denied,omitempty"`
	// Withheld says what the command may have lacked, and which setting would give it.
	Withheld []check.Hint `json:"withheld,omitempty"`
}

// noRun holds the slot of a command that belongs to no run.
const noRun = "sandbox"

// baseCheckout is the base as a check gets it, outside any run. It adds to the terms what the person has allowed.
func (p *Performer) baseCheckout(ctx context.Context, terms *run.Terms) (_ []sandbox.Mount, err error) {
	if _, err := p.deps.Repo.Import(ctx, terms.Base, terms.View); err != nil {
		return nil, err
	}
	if *terms, err = p.withAllowed(ctx, noRun, *terms); err != nil {
		return nil, err
	}
	if err := p.setUpBase(ctx, noRun, *terms); err != nil {
		return nil, err
	}
	return p.checkoutForChecks(ctx, noRun, *terms, terms.Base.Tree)
}

// Try runs one command on the base, in the sandbox that a check would get.
func (p *Performer) Try(
	ctx context.Context,
	terms run.Terms,
	dir string,
	args []string,
	streams Streams,
) (trial Trial, err error) {
	checkout, err := p.baseCheckout(ctx, &terms)
	if err != nil {
		return trial, err
	}
	p.seedCaches(ctx, terms, checkout, useOnBase(terms)) // this is the base, and no agent's code
	spec, err := p.sandboxSpec(ctx, terms, checkout, toolchain.Candidate)
	if err != nil {
		return trial, err
	}
	if !shown(spec.Mounts, dir) {
		return trial, fault.New(fault.InvalidInput,
			"the sandbox has only the current commit, without its excluded files, so it has no folder %s", dir).
			Then("cd %s", shellescape.Quote(terms.Root))
	}
	spec.Args = args
	spec.Dir = dir
	spec.Stdin = streams.In
	spec.Terminal = streams.Terminal
	outTail, errTail := proc.NewTail(evidenceLimit), proc.NewTail(evidenceLimit)
	if streams.Terminal {
		spec.Stdout, spec.Stderr = streams.Out, streams.Err
		trial.Exit, trial.Denied, err = p.runAsCheck(ctx, terms.Access, spec)
	} else {
		stdout := p.deps.Redactor.Writer(io.MultiWriter(streams.Out, outTail))
		stderr := p.deps.Redactor.Writer(io.MultiWriter(streams.Err, errTail))
		plainOut, plainErr := safetext.Writer(stdout), safetext.Writer(stderr)
		spec.Stdout, spec.Stderr = plainOut, plainErr
		trial.Exit, trial.Denied, err = p.runAsCheck(ctx, terms.Access, spec)
		err = errors.Join(err, plainOut.Close(), plainErr.Close(), stdout.Close(), stderr.Close())
	}
	if err != nil || trial.Exit == 0 {
		trial.Withheld = diagnose.Advise(
			diagnose.Hosts(trial.Denied),
			diagnose.Granted{check.MissingHost: terms.Access.Network.Checks},
		)
		return trial, err
	}
	d := diagnosis{
		Performer: p,
		terms:     terms,
		checkout:  checkout,
		dir:       dir,
		command:   strings.Join(args, " "),
		result:    check.Result{Status: resultOf(trial.Exit), Denied: trial.Denied},
	}
	trial.Withheld, err = d.hints(ctx, outTail.String()+"\n"+errTail.String())
	return trial, err
}

// Rehearse runs the checks on the base as a run would, and tells report of each with the end of its output.
func (p *Performer) Rehearse(
	ctx context.Context,
	terms run.Terms,
	report func(i int, result check.Result, output string),
) error {
	checkout, err := p.baseCheckout(ctx, &terms)
	if err != nil {
		return err
	}
	for i, c := range terms.Checks {
		if c.Hooks == config.HooksOff {
			continue
		}
		p.deps.Activity(c.Run)
		terms := terms
		terms.Access = terms.Access.For(c)
		runner := p.runnerFor(c)
		spec, err := runner.sandboxSpec(ctx, terms, checkout, useOnBase(terms))
		if err != nil {
			return err
		}
		tail := proc.NewTail(evidenceLimit)
		result, err := p.runCheckUnlessIdle(ctx, terms.Access, spec, c, runner, tail)
		if err == nil && result.Status == check.Passed {
			err = runner.confirmPass(ctx, terms, checkout, tail.String(), &result)
		}
		if err == nil && result.Red() {
			result.Withheld, err = p.diagnose(ctx, terms, checkout, c, result, tail.String())
		}
		if err == nil && result.Red() {
			result.Withheld, err = p.provenHints(ctx, terms, c, result)
		}
		if err == nil && result.Red() { // the experiment has changed the checkout and the set-up
			checkout, err = p.baseCheckout(ctx, &terms)
		}
		if err != nil {
			return err
		}
		report(i, result, tail.String())
	}
	return nil
}

// provenHints returns the settings with which an experiment makes a red check pass. If there are none, it returns
// the hints that the result has.
func (p *Performer) provenHints(
	ctx context.Context, terms run.Terms, c config.Check, result check.Result,
) ([]check.Hint, error) {
	terms.Checks = []config.Check{c}
	needs, err := p.findNeeds(ctx, run.State{Run: noRun, Terms: terms}, []check.Result{result})
	if len(needs) == 0 {
		return result.Withheld, err
	}
	return diagnose.Advise(diagnose.Proven(needs), granted(terms)), nil
}
