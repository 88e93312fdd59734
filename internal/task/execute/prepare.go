package execute

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/shell"
)

// prepare binds a task and makes every refusal that needs no work. It is static.
func (r *Runner) prepare(ctx context.Context, id string) (x *Execution, err error) {
	x = &Execution{
		Schema:      "landrail.execution/v1",
		ExecutionID: newExecutionID(),
		Timestamp:   time.Now().UTC(),
		Source:      TaskSource{Workflow: r.workflow.ID, Task: id},
		Digest:      r.manifest.Digest,
		Warnings:    []string{},
		runner:      r,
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
	t, options := x.task, r.terms.Options
	x.Contract = t.Contract
	x.Approval = Gating{
		Approval:   t.Approval,
		Required:   t.Approval.Policy == "manual",
		AutoReject: t.Approval.Policy == "auto-reject",
	}
	x.Declared = declaredIdentity(t)
	if err := refuseTask(t, options); err != nil {
		return x, err
	}
	if err := RefuseSecretInTask(t, r.known); err != nil {
		return x, err
	}
	examined, err := r.options.Preflight(func() error { return x.examine(ctx) })
	if !examined {
		x.warn("a worker runs it, so its program, files and sandbox are not examined here")
	}
	return x, err
}

// examine binds the task to this machine's programs and files, and chooses its sandbox.
func (x *Execution) examine(ctx context.Context) (err error) {
	r, site, t := x.runner, x.runner.site, x.task
	x.place = shell.Place{
		Task:     t,
		Host:     site.Host(""),
		Scratch:  site.Scratch(),
		Redactor: r.redactor,
		Ours:     site.ours(),
	}
	x.place.Binding, err = site.Bind(r.manifest, t, r.terms.Options.TimeoutMS, r.terms.Options.InstanceID)
	if err == nil && r.options.Restrict != nil {
		err = r.options.Restrict(&x.place.Binding)
	}
	if err != nil {
		return err
	}
	x.Hash, x.Command = x.place.Binding.Digest(), x.place.Binding.Command
	x.place.Backend, err = shell.Backend(t.Contract, r.user, x.place.Host)
	if err != nil {
		return err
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
		if r.options.DryRun {
			sources.Vault = nil
		}
		err = identity.Precheck(*t.Identity, sources)
	}
	if err == nil && t.Shell == nil {
		err = x.planPrompt(ctx)
	}
	return err
}

// sources are where the task's values come from. Only an approval lets them go beyond its contract.
func (x *Execution) sources(approved bool) identity.Sources {
	if approved {
		return x.runner.site.sources()
	}
	return x.runner.site.sourcesWithin(x.place)
}

func refuseTask(t manifest.Task, options task.Options) error {
	if options.RequireAuthorization && (t.Authorization == nil || t.Authorization.Provider == "none") {
		return fault.New(fault.NotPermitted,
			"task %s names no policy engine, and --require-authorization demands one", t.ID).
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
