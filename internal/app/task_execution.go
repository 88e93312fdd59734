package app

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/shell"
	"github.com/landrail/landrail/internal/team"
)

// prepare binds a task and makes every refusal that needs no work. It is static.
func (r *taskRunner) prepare(ctx context.Context, id string) (x *Execution, err error) {
	x = &Execution{
		Schema:      "landrail.execution/v1",
		ExecutionID: newExecutionID(),
		Timestamp:   time.Now().UTC(),
		Source: TaskSource{
			Workflow: r.workflow.ID,
			Task:     id,
		},
		Digest:   r.manifest.Digest,
		Warnings: []string{},
		runner:   r,
	}
	if len(r.executions) == 0 {
		for _, warning := range r.manifest.Warnings {
			x.warn(warning.String())
		}
	}
	r.executions[id] = x
	x.task, err = r.manifest.Task(r.workflow.ID, id)
	if err != nil {
		return x, err
	}
	a, t, options := r.app, x.task, r.terms.Options
	x.Contract = t.Contract
	x.Approval = Gating{t.Approval, t.Approval.Policy == "manual", t.Approval.Policy == "auto-reject"}
	x.Declared = declaredIdentity(t)
	if err := refuseTask(t, options); err != nil {
		return x, err
	}
	if err := refuseSecretInTask(t, r.known); err != nil {
		return x, err
	}
	if r.terms.Team != "" && r.team == nil {
		x.warn("a worker runs it, so its program, files and sandbox are not examined here")
		return x, nil
	}
	x.place = shell.Place{
		Task: t, Host: a.host(""), Scratch: step.Scratch(a.paths), Redactor: r.redactor,
		Ours: a.ours(),
	}
	x.place.Binding, err = a.bind(r.manifest, t, options.TimeoutMS, options.InstanceID)
	if err != nil {
		return x, err
	}
	x.place.Binding.Team = r.team != nil
	if r.team != nil {
		x.place.Binding.ValueFiles = nil // only a worker that trusts every member runs a value's command
		if err := team.PermitFiles(x.place.Binding, r.user.Team.Worker, x.place.Host); err != nil {
			return x, err
		}
	}
	x.Hash, x.Command = x.place.Binding.Digest(), x.place.Binding.Command
	x.place.Backend, err = shell.Backend(t.Contract, r.user.Sandbox, x.place.Host)
	if err != nil {
		return x, err
	}
	x.Sandbox = Confinement{
		Requested: t.Contract.Sandbox,
		Backend:   x.place.Backend.Name(),
		Files:     "host",
		Network:   cmp.Or(t.Contract.Network, "unrestricted"),
	}
	if shell.LimitsFiles(t.Contract) || t.Shell == nil {
		x.Sandbox.Files = "allowlist"
	}
	warnings, err := x.place.Check()
	x.warn(warnings...)
	if !t.Enabled {
		x.warn("the task is disabled, and runs only because it was named")
	}
	if err == nil && t.Identity != nil {
		sources := x.sources(t.Approval.Policy == "manual")
		if r.static {
			sources.Vault = nil
		}
		err = identity.Precheck(*t.Identity, sources)
	}
	if err == nil && t.Shell == nil {
		err = x.propose(ctx)
	}
	return x, err
}

// sources are where the task's values come from. Only an approval lets them go beyond its contract.
func (x *Execution) sources(approved bool) identity.Sources {
	if approved {
		return x.runner.app.sources()
	}
	return x.runner.app.sourcesWithin(x.place)
}

func refuseTask(t manifest.Task, options task.Options) error {
	if options.RequireAuthorization && (t.Authorization == nil || t.Authorization.Provider == "none") {
		return fault.New(fault.NotPermitted, "task %s names no policy engine, and --require-authorization demands one", t.ID).
			Then("give the task an authorization profile")
	}
	if t.Verify != nil {
		if _, err := verifyScript(t); err != nil {
			return err
		}
	}
	if t.Identity == nil {
		return nil
	}
	onStdin := slices.ContainsFunc(
		t.Identity.Presentation.Bindings,
		func(b manifest.Binding) bool { return b.Target.Kind == "stdin" },
	)
	if onStdin && t.Shell != nil && t.Shell.Stdin != nil {
		return fault.New(fault.InvalidInput, "task %s has both shell.stdin and a credential on stdin", t.ID).
			Then("drop one of them")
	}
	return identity.Runnable(*t.Identity)
}

// perform takes a prepared task through its gates, runs it, and signs how it ended.
func (x *Execution) perform(ctx context.Context) error {
	// It comes first, so that a bad key costs no grant, and signs for an interrupted task too.
	signer, err := x.runner.app.signer(context.WithoutCancel(ctx), x.runner.terms.Options.SigningKey)
	if err != nil {
		return err
	}
	if err := x.admit(ctx); err != nil {
		return err
	}
	if x.task.Shell == nil {
		err = x.prompt(ctx)
	} else {
		err = x.shell(ctx)
	}
	if x.Result == nil {
		return err
	}
	if problem := x.Result.Parse(x.task.Output.Format); problem != nil {
		x.warn("stdout is not " + x.task.Output.Format + ": " + problem.Error())
	}
	if x.Result.Truncated {
		x.warn("only the first 10 MiB of each stream are in the result, and are seen by conditions")
	}
	if err == nil && x.task.Verify != nil && (x.task.Shell != nil || isQuestion(x.task)) {
		err = x.verify(ctx)
	}
	return cmp.Or(err, x.attest(signer, err))
}

// admit passes the approval, the proof, the identity, its trust and the policy, and then takes the credentials.
func (x *Execution) admit(ctx context.Context) (err error) {
	r, a := x.runner, x.runner.app
	gate := Gate{
		Task:       x.task,
		Binding:    x.place.Binding,
		Source:     r.terms.Source,
		Execution:  x.ExecutionID,
		ApprovalID: r.terms.Options.ApprovalID,
		team:       r.team,
	}
	x.Passed, err = a.gate(ctx, gate)
	if err != nil {
		return err
	}
	// The grant was signed for the binding without its value files.
	if x.Passed.Approval != nil && x.Passed.Approval.TaskHash != x.Hash {
		x.place.Binding.ValueFiles = nil
		gate.Binding, x.Hash = x.place.Binding, x.place.Binding.Digest()
	}
	sources := x.sources(x.Passed.Approval != nil)
	if err := a.prove(ctx, r.manifest, gate, proofValues(sources), &x.Passed); err != nil {
		return err
	}
	var declared manifest.Identity
	if x.task.Identity != nil {
		declared = *x.task.Identity
	}
	who, err := identity.Resolve(ctx, declared, sources)
	if err != nil {
		return err
	}
	r.redactor.Add(who.Secrets()...)
	if secrets := who.Secrets(); len(
		secrets,
	) > 0 { // a command or a server may have given one that was not known before
		if err := refuseSecretInTask(x.task, redact.New(secrets...)); err != nil {
			return err
		}
	}
	summary := who.Summary()
	x.warn(summary.Warnings...)
	if x.task.Identity != nil {
		x.Identity = &summary
	}
	x.Principal = a.principal(summary)
	err = a.authorize(ctx, gate, x.Principal, summary.Trust.Effective, &x.Passed)
	x.warn(x.Passed.Warnings...)
	if err != nil {
		return err
	}
	x.place.Credentials, err = who.Present(declared.Presentation)
	x.Presentation = x.place.Credentials.Variables()
	return err
}

func (x *Execution) timeout() time.Duration { return span(x.place.Binding.TimeoutMS, time.Millisecond) }

func verifyTimeout(v *manifest.Verify) time.Duration {
	return span(int64(cmp.Or(v.TimeoutSeconds, 30)), time.Second)
}

// span multiplies without overflow.
func span(n int64, unit time.Duration) time.Duration {
	return min(time.Duration(n), math.MaxInt64/unit) * unit
}

func (x *Execution) shell(ctx context.Context) (err error) {
	command, watcher := x.task.Shell, x.runner.watcher
	x.Result, err = x.place.Run(ctx, shell.Command{
		Args: append(
			[]string{x.place.Binding.Program},
			command.Args...),
		Stdin:   cmp.Or(x.place.Credentials.Stdin, command.Stdin),
		Timeout: x.timeout(),
		Stdout:  watcher.Stdout,
		Stderr:  watcher.Stderr,
	})
	x.Sandbox.Backend = x.place.Backend.Name()
	if err != nil {
		return err
	}
	if denied := x.Result.Denied; len(denied) > 0 {
		x.warn(
			"the network refused " + strings.Join(
				denied,
				", ",
			) + "; contract.allowed_hosts lists what a task may reach",
		)
	}
	switch {
	case x.Result.TimedOut:
		return fault.New(fault.TaskTimeout, "task %s was ended after %s", x.task.ID, x.timeout()).
			Then("raise runtime.timeout_ms, or give --timeout")
	case !x.Result.Passed() && x.Result.WriteError == nil:
		return fault.New(fault.TaskFailed, "task %s exited with %d", x.task.ID, *x.Result.ExitCode).
			Then("landrail task status %s", x.ID)
	}
	return x.unwritten(x.Result)
}

// unwritten fails a task if a file or a pipe did not take all of a result's output.
func (x *Execution) unwritten(r *shell.Result) error {
	if r.WriteError == nil {
		return nil
	}
	x.outputLost = true
	how := "was ended"
	if r.ExitCode != nil {
		how = fmt.Sprint("exited with ", *r.ExitCode)
	}
	return fault.New(fault.TaskFailed, "the output of task %s could not be written, and is incomplete: %s; its command %s", x.task.ID, r.WriteError.Error(), how).
		Then("make room for the output or read all of it, and run the task again")
}

// verifyScript is t's verify, rewritten to fail when any command in it fails.
func verifyScript(t manifest.Task) (string, error) {
	script, err := shellscript.Strict(t.Verify.Shell)
	if err != nil {
		return "", fault.New(fault.InvalidInput, "the verify of task %s: %w", t.ID, err).
			Then("correct verify.shell in the manifest")
	}
	return script, nil
}

// verify runs in the task's own place. What it prints is no part of the task's stdout.
func (x *Execution) verify(ctx context.Context) error {
	v, live := x.task.Verify, x.runner.watcher.Stderr
	script, err := verifyScript(x.task)
	if err != nil {
		return err
	}
	result, err := x.place.Run(
		ctx,
		shell.Command{
			Args:    []string{"/bin/sh", "-c", "--", script},
			Timeout: verifyTimeout(v),
			Stdout:  live,
			Stderr:  live,
		},
	)
	if result != nil {
		x.Verify = &Verified{Passed: result.Passed(), Result: result}
	}
	if err == nil {
		err = x.unwritten(result)
	}
	if err != nil || result.Passed() {
		return err
	}
	why := fault.New(fault.VerifyFailed, "task %s ran, but its verify failed", x.task.ID)
	if result.TimedOut {
		why.Message += ": it was ended after " + verifyTimeout(v).String()
	}
	if v.OnFailure == "warn" {
		x.warn(why.Message)
		return nil
	}
	return why.Then("landrail task status %s", x.ID)
}

// shorten bounds what a long workflow keeps of its tasks' output.
func (x *Execution) shorten(bytes int) {
	if x.Result != nil {
		x.Result.Shorten(bytes)
	}
	if x.Verify != nil {
		x.Verify.Shorten(bytes)
	}
}

// bind is the one way to bind a task, so that an approval and its execution agree.
func (a *App) bind(
	m *manifest.Manifest,
	t manifest.Task,
	timeoutMS int64,
	instanceID string,
) (approval.Binding, error) {
	agents, err := a.agentsDigest(t)
	if err != nil {
		return approval.Binding{}, err
	}
	return approval.Bind(
		m,
		t,
		approval.Site{Dir: a.dir, Env: a.host(""), TimeoutMS: timeoutMS, InstanceID: instanceID, Agent: agents},
	)
}
