package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/diagnose"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/sandbox/ingress"
	"github.com/landrail/landrail/internal/store/journal"
)

// A TryRequest says what to run on a candidate, and who watches it.
type TryRequest struct {
	// Args is the command. With none, the project's server starts.
	Args []string
	// Dir is the working folder, as a path from the repository's root. "" is the root.
	Dir string
	// Streams get redacted plain text, unless they are a terminal. Err also gets the output of set-up.
	Streams Streams
	// Started is told the program once set-up is over, just before it starts.
	Started func(Program)
	// Opened is told the address of each port that the program listens on, from another goroutine.
	Opened func(ingress.Address)
}

// TryCandidate runs a program on a run's candidate, in the sandbox that a check would get, until it or ctx ends.
// It writes nothing in the run's folder, and does not need the run to be held.
func (p *Performer) TryCandidate(ctx context.Context, state run.State, request TryRequest) (trial Trial, err error) {
	checkout, err := p.candidateCheckout(ctx, state, request.Streams.Err)
	if err != nil {
		return trial, err
	}
	terms := state.Terms
	if dir := filepath.Join(terms.Root, request.Dir); !shown(checkout, dir) {
		return trial, fault.New(fault.InvalidInput, "the candidate of run %s has no folder %s", state.Run, request.Dir).
			Then("cd %s", shellescape.Quote(terms.Root))
	}
	program, err := p.chooseProgram(state, checkout, request)
	if err != nil {
		return trial, err
	}
	terms.Access = terms.Access.For(program.check)
	spec, err := p.sandboxSpec(ctx, terms, checkout, toolchain.Candidate)
	if err != nil {
		return trial, err
	}
	if spec, err = program.prepare(p.deps.Sandbox, spec); err != nil {
		return trial, err
	}
	// A server must not look for a browser in the sandbox, and Python must not hold back what it prints.
	spec.Env = spec.Env.With("BROWSER=none", "PYTHONUNBUFFERED=1")

	running, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	entrance := ingress.New(func(address ingress.Address) { request.Opened(program.startPage(address)) })
	spec.Watch = func(ctx context.Context, servers sandbox.Servers) {
		if err := entrance.Serve(ctx, servers); err != nil {
			abort(err)
		}
	}
	flush := p.joinStreams(&spec, request.Streams)
	shownProgram := program.Program
	shownProgram.Command = p.deps.Redactor.String(program.Command)
	request.Started(shownProgram)
	trial.Exit, trial.Denied, err = p.runAsCheck(running, terms.Access, spec)
	for i, host := range trial.Denied {
		trial.Denied[i] = p.deps.Redactor.String(host)
	}
	allowed := diagnose.Granted{check.MissingHost: terms.Access.Network.Checks}
	trial.Withheld = diagnose.Advise(diagnose.Hosts(trial.Denied), allowed)
	if flushErr := flush(); err == nil {
		return trial, flushErr
	}
	return trial, cmp.Or(ctx.Err(), context.Cause(running), err)
}

// candidateCheckout is the candidate as a check gets it, with its set-up, whose output goes to log.
func (p *Performer) candidateCheckout(ctx context.Context, state run.State, log io.Writer) ([]sandbox.Mount, error) {
	if err := p.RecallSecrets(ctx, state); err != nil {
		return nil, err
	}
	if err := p.requireStillAllowed(state, run.Step{Kind: run.Check}); err != nil {
		return nil, err
	}
	// Under a name of its own, the slot does not wait for the run, and no check finds the set-up that is made here.
	if err := p.acquire(ctx, "try-"+state.Run, state.Terms); err != nil {
		return nil, err
	}
	state.Pending, p.deps.Operator = nil, noQuestions{}
	in := installer{
		Performer: p,
		state:     state,
		output:    func(fill func(io.Writer) error) (check.Log, error) { return check.Log{}, fill(log) },
	}
	var err error
	p.setup, err = in.forTree(ctx, state.Candidate.Tree)
	if failure, failed := errors.AsType[*setupFailure](err); failed {
		return nil, fault.New(fault.CheckEnvironment, "the set-up command `%s` failed for the candidate of run %s",
			failure.result.Command, state.Run).
			ThenDo(fault.VerbStatus.On(state.Run))
	} else if err != nil {
		return nil, err
	}
	return p.checkoutForChecks(ctx, state.Run, state.Terms, state.Candidate.Tree)
}

// noQuestions is the Operator of a set-up outside the run, which can record no question. Set-up calls only Ask.
type noQuestions struct{ Operator }

func (noQuestions) Ask(_ context.Context, q journal.Question, _ func(journal.Question)) (journal.Question, error) {
	return q, fault.New(fault.NotPermitted, "you have not allowed the set-up of run %s: %s", q.Run, q.Subject).
		ThenDo(fault.VerbStatus.On(q.Run))
}

// joinStreams gives spec the streams, and returns what flushes them afterwards.
func (p *Performer) joinStreams(spec *sandbox.Spec, streams Streams) (flush func() error) {
	spec.Stdin, spec.Terminal = streams.In, streams.Terminal
	if streams.Terminal {
		spec.Stdout, spec.Stderr = streams.Out, streams.Err
		return func() error { return nil }
	}
	var closers []io.Closer
	plain := func(to io.Writer) io.Writer {
		redacted := p.deps.Redactor.Writer(to)
		text := safetext.Writer(redacted)
		closers = append(closers, text, redacted)
		return text
	}
	spec.Stdout = plain(streams.Out)
	spec.Stderr = spec.Stdout // one pipe for both keeps their order
	if streams.Err != streams.Out {
		spec.Stderr = plain(streams.Err)
	}
	return func() (err error) {
		for _, closer := range closers {
			if closeErr := closer.Close(); closeErr != nil {
				err = fmt.Errorf("write the program's output: %w", closeErr)
			}
		}
		return err
	}
}
