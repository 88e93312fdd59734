package execute

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/base/shellscript"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/shell"
)

// perform takes a prepared task through its gates, runs it, and signs how it ended.
func (x *Execution) perform(ctx context.Context) error {
	// It comes first, so that a bad key costs no grant, and signs for an interrupted task too.
	signer, err := x.runner.site.Signer(context.WithoutCancel(ctx), x.runner.terms.Options.SigningKey)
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
	if err == nil && x.task.Verify != nil && (x.task.Shell != nil || IsQuestion(x.task)) {
		err = x.verify(ctx)
	}
	return cmp.Or(err, x.attest(signer, err))
}

// admit passes the approval, the proof, the identity, its trust and the policy, and then takes the credentials.
func (x *Execution) admit(ctx context.Context) (err error) {
	r, site := x.runner, x.runner.site
	gate := Gate{
		Task:       x.task,
		Binding:    x.place.Binding,
		Source:     r.terms.Source,
		Execution:  x.ExecutionID,
		ApprovalID: r.terms.Options.ApprovalID,
		approve:    r.options.Approve,
	}
	x.Passed, err = site.gate(ctx, gate)
	if err != nil {
		return err
	}
	// The grant was signed for the binding without its value files.
	if x.Passed.Approval != nil && x.Passed.Approval.TaskHash != x.Hash {
		x.place.Binding.ValueFiles = nil
		gate.Binding, x.Hash = x.place.Binding, x.place.Binding.Digest()
	}
	sources := x.sources(x.Passed.Approval != nil)
	if err := site.prove(ctx, r.manifest, gate, proofValues(sources), &x.Passed); err != nil {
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
	// A command or a server may have given a secret that was not known before.
	if secrets := who.Secrets(); len(secrets) > 0 {
		if err := RefuseSecretInTask(x.task, redact.New(secrets...)); err != nil {
			return err
		}
	}
	summary := who.Summary()
	x.warn(summary.Warnings...)
	if x.task.Identity != nil {
		x.Identity = &summary
	}
	x.Principal = site.principal(summary)
	err = site.authorize(ctx, gate, x.Principal, summary.Trust.Effective, &x.Passed)
	x.warn(x.Passed.Warnings...)
	if err != nil {
		return err
	}
	x.place.Credentials, err = who.Present(declared.Presentation)
	x.Presentation = x.place.Credentials.Variables()
	return err
}

func (x *Execution) timeout() time.Duration { return span(x.place.Binding.TimeoutMS, time.Millisecond) }

// VerifyTimeout is how long a task's verify may take.
func VerifyTimeout(v *manifest.Verify) time.Duration {
	return span(int64(cmp.Or(v.TimeoutSeconds, 30)), time.Second)
}

// span multiplies without overflow.
func span(n int64, unit time.Duration) time.Duration {
	return min(time.Duration(n), math.MaxInt64/unit) * unit
}

func (x *Execution) shell(ctx context.Context) (err error) {
	command, options := x.task.Shell, x.runner.options
	x.Result, err = x.place.Run(ctx, shell.Command{
		Args:    append([]string{x.place.Binding.Program}, command.Args...),
		Stdin:   cmp.Or(x.place.Credentials.Stdin, command.Stdin),
		Timeout: x.timeout(),
		Stdout:  options.Stdout,
		Stderr:  options.Stderr,
	})
	x.Sandbox.Backend = x.place.Backend.Name()
	if err != nil {
		return err
	}
	if denied := x.Result.Denied; len(denied) > 0 {
		hosts := strings.Join(denied, ", ")
		x.warn("the network refused " + hosts + "; contract.allowed_hosts lists what a task may reach")
	}
	switch {
	case x.Result.TimedOut:
		return fault.New(fault.TaskTimeout, "task %s was ended after %s", x.task.ID, x.timeout()).
			Then("raise runtime.timeout_ms, or give --timeout")
	case !x.Result.Passed() && x.Result.WriteError == nil:
		return fault.New(fault.TaskFailed, "task %s exited with %d", x.task.ID, *x.Result.ExitCode).
			Then("%s", task.StatusCommand(x.ID))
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
	return fault.New(fault.TaskFailed,
		"the output of task %s could not be written, and is incomplete: %s; its command %s",
		x.task.ID, r.WriteError.Error(), how).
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
	v, live := x.task.Verify, x.runner.options.Stderr
	script, err := verifyScript(x.task)
	if err != nil {
		return err
	}
	result, err := x.place.Run(
		ctx,
		shell.Command{
			Args:    []string{"/bin/sh", "-c", "--", script},
			Timeout: VerifyTimeout(v),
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
		why.Message += ": it was ended after " + VerifyTimeout(v).String()
	}
	if v.OnFailure == "warn" {
		x.warn(why.Message)
		return nil
	}
	return why.Then("%s", task.StatusCommand(x.ID))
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
