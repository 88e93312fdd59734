package execute

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/shell"
)

// Options adapt a Runner to where it works. The zero value runs shell tasks for the person at this machine.
type Options struct {
	// DryRun leaves the vault shut, since there will be no output to redact.
	DryRun bool
	// Stdout and Stderr get the tasks' output as it comes. Either may be nil.
	Stdout, Stderr io.Writer
	// Prompt plans the run of a prompt task. Without it, such a task is refused.
	Prompt Prompter
	// Records give a prompt task its parent's output and its history. They must be set together with Prompt.
	Records Records
	// Preflight may skip the examination of a task's program, files and sandbox, for a task that will run elsewhere.
	Preflight func(check func() error) (checked bool, err error)
	// Restrict may narrow or refuse each task's binding.
	Restrict func(*approval.Binding) error
	// Approve takes the place of the person's store of approvals.
	Approve Approver
}

// A Runner performs the steps of one workflow. It is an engine.Performer.
type Runner struct {
	site     *Site
	options  Options
	user     config.User
	manifest *manifest.Manifest
	workflow manifest.Workflow
	terms    task.Terms

	// redactor keeps each task's secrets for the later ones, which may read what it left.
	redactor   *redact.Redactor
	known      *redact.Redactor      // the secrets that no task may spell out
	executions map[string]*Execution // the latest of each task
	refusals   map[string]error      // these fail their tasks before the gates
	handovers  map[string]Handover   // by execution
}

// NewRunner prepares to run the tasks of a workflow. It reads no file that the manifest names.
func (site *Site) NewRunner(m *manifest.Manifest, terms task.Terms, options Options) (*Runner, error) {
	workflow, err := m.Workflow(terms.Workflow)
	if err != nil {
		return nil, err
	}
	user, err := site.User()
	if err != nil {
		return nil, err
	}
	redactor, known := redact.New(), redact.New()
	if !options.DryRun {
		if redactor, known, err = site.Redactors(user); err != nil {
			return nil, err
		}
	}
	known.Add(redact.Environment(site.Env())...)
	for _, t := range workflow.Tasks {
		redactor.Add(redact.Declared(shell.Declared(t))...)
	}
	if options.Preflight == nil {
		options.Preflight = func(check func() error) (bool, error) { return true, check() }
	}
	if options.Approve == nil {
		options.Approve = site.spendOrAsk
	}
	return &Runner{
		site:       site,
		options:    options,
		user:       user,
		manifest:   m,
		workflow:   workflow,
		terms:      terms,
		redactor:   redactor,
		known:      known,
		executions: map[string]*Execution{},
		refusals:   map[string]error{},
		handovers:  map[string]Handover{},
	}, nil
}

// Manifest returns the manifest whose tasks the runner runs.
func (r *Runner) Manifest() *manifest.Manifest { return r.manifest }

// Executions returns the latest execution of each task, by the task's id. Later steps add to the same map.
func (r *Runner) Executions() map[string]*Execution { return r.executions }

// Forbid adds secrets that no task may spell out.
func (r *Runner) Forbid(secrets ...string) { r.known.Add(secrets...) }

// Redact adds secrets that no output may show.
func (r *Runner) Redact(secrets ...string) { r.redactor.Add(secrets...) }

// Fail has a task fail with err before its gates, when its turn comes.
func (r *Runner) Fail(id string, err error) { r.refusals[id] = err }

// defaultPreview is how much of each stream a workflow's report keeps for a task, in bytes.
const defaultPreview = 2000

// Allow refuses nothing here: a task's refusal is its outcome, which its children may follow.
func (r *Runner) Allow(task.State, task.Step) error { return nil }

// Perform waits, or makes one attempt at a task.
func (r *Runner) Perform(ctx context.Context, state task.State, _ func(task.Event) error) (task.Event, error) {
	step := state.Pending
	if !step.Until.IsZero() {
		select {
		case <-time.After(time.Until(step.Until)):
			return task.Waited{}, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	x, err := r.prepare(ctx, step.Task)
	x.ID, err = state.ID, cmp.Or(err, r.refusals[step.Task])
	if err == nil {
		err = x.brief(ctx, state)
	}
	if err == nil {
		err = x.perform(ctx)
	}
	ended := task.Ended{
		Task: step.Task, Status: task.Failed, At: time.Now(), Execution: x.ExecutionID, Hash: x.Hash,
		Launched: x.Result != nil, Fault: x.conclude(err), Run: x.Run, Evidence: x.Evidence, OutputLost: x.outputLost,
	}
	switch {
	case err == nil:
		ended.Status = task.Succeeded
	case ctx.Err() != nil && !ended.Launched:
		ended.Status = task.Queued
		return ended, ctx.Err()
	case x.Code == fault.Interrupted:
		ended.Status = task.Unknown
		return ended, err
	case x.Code == fault.ApprovalRequired:
		ended.Status = task.Waiting
		return ended, nil
	}
	if r.terms.Mode == task.Run {
		var warnings []string
		ended.Fires, warnings = r.Fires(step.Task, err == nil, x.Result)
		x.warn(warnings...)
		x.handOver(ctx, ended.Fires)
		x.shorten(cmp.Or(x.task.Output.PreviewBytes, defaultPreview))
	}
	return ended, nil
}

// Fires tries the triggers of a task's children now, since its output is not stored.
// With no result, no condition is met.
func (r *Runner) Fires(parent string, succeeded bool, result *shell.Result) (children, warnings []string) {
	for _, child := range r.workflow.Tasks {
		if child.Trigger == nil || child.Trigger.Parent != parent {
			continue
		}
		var stdout string
		if result != nil {
			stdout = result.Stdout
		} else if child.Trigger.Condition != "" {
			continue
		}
		switch fired, err := child.Trigger.Fires(succeeded, stdout); {
		case err != nil:
			warnings = append(warnings, fmt.Sprintf("the condition of %s is taken as not met: %v", child.ID, err))
		case fired:
			children = append(children, child.ID)
		}
	}
	return children, warnings
}

// DryRun makes each task's static refusals and its binding, and returns the workflow as it would start.
func (r *Runner) DryRun(ctx context.Context) task.State {
	state := task.Apply(task.State{}, task.Started{Terms: r.terms})
	state.Status, state.Fault = task.Planned, nil
	for i := range state.Tasks {
		p := &state.Tasks[i]
		if p.Status == task.Skipped {
			continue
		}
		x, err := r.prepare(ctx, p.ID)
		x.DryRun, p.Status = true, task.Planned
		if why := x.conclude(err); why != nil {
			p.Status = task.Failed
			p.Last.Fault = why
			state.Fault = cmp.Or(state.Fault, why)
		}
	}
	return state
}

// newExecutionID has agentcli's 32 hex digits, and begins with a letter as our ids do.
func newExecutionID() string {
	var random [16]byte
	_, _ = rand.Read(random[:]) // it never fails
	return "e" + hex.EncodeToString(random[:])[1:]
}

// conclude makes err the execution's outcome, in a form that can be stored.
func (x *Execution) conclude(err error) *fault.Error {
	x.OK = err == nil
	if !x.OK {
		why := fault.From(err)
		x.Error = &fault.Error{
			Code:    why.Code,
			Message: x.runner.redactor.String(why.Message),
			Next:    x.runner.redactor.String(why.Next),
		}
		if x.Next == "" && why.Code != fault.Interrupted {
			x.Next = "fix that, and run the command again"
		}
	}
	return x.Error
}

func (x *Execution) warn(warnings ...string) {
	for _, warning := range warnings {
		if strings.TrimSpace(warning) != "" {
			x.Warnings = append(x.Warnings, x.runner.redactor.String(warning))
		}
	}
}
