package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/shell"
)

// defaultPreview is how much of each stream a workflow's report keeps for a task, in bytes.
const defaultPreview = 2000

// A taskRunner performs the steps of one workflow.
type taskRunner struct {
	app      *App
	user     config.User
	manifest *manifest.Manifest
	workflow manifest.Workflow
	terms    task.Terms
	watcher  TaskWatcher
	// redactor keeps each task's secrets for the later ones, which may read what it left.
	redactor   *redact.Redactor
	known      *redact.Redactor      // the secrets that no task may spell out
	static     bool                  // a dry run, which leaves the vault shut
	executions map[string]*Execution // the latest of each task
	refusals   map[string]error      // fail these tasks before their gates
	team       *teamGate             // on a team's worker
}

func (a *App) taskRunner(
	m *manifest.Manifest,
	terms task.Terms,
	watcher TaskWatcher,
	dryRun bool,
) (*taskRunner, error) {
	workflow, err := m.Workflow(terms.Workflow)
	if err != nil {
		return nil, err
	}
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return nil, err
	}
	redactor, known := redact.New(), redact.New()
	if !dryRun { // which has no output to redact, and so leaves the vault shut
		agentSet, err := a.agentSet(user, run.Terms{})
		if err != nil {
			return nil, err
		}
		redactor, known = agentSet.redactor, agentSet.secrets
	}
	if terms.Team == "" { // a worker reads no file that another's manifest names, until it has allowed the task
		known.Add(a.manifestSecrets(m)...)
	} else {
		known.Add(a.environmentSecrets()...)
	}
	for _, t := range workflow.Tasks {
		redactor.Add(redact.Declared(shell.Declared(t))...)
	}
	return &taskRunner{
		app: a, user: user, manifest: m, workflow: workflow, terms: terms, watcher: watcher,
		redactor: redactor, known: known, static: dryRun, executions: map[string]*Execution{},
	}, nil
}

// Allow refuses nothing here: a task's refusal is its outcome, which its children may follow.
func (r *taskRunner) Allow(task.State, task.Step) error { return nil }

// Perform waits, or makes one attempt at a task.
func (r *taskRunner) Perform(ctx context.Context, state task.State, _ func(task.Event) error) (task.Event, error) {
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
		ended.Fires, warnings = r.fires(step.Task, err == nil, x.Result)
		x.warn(warnings...)
		x.shorten(cmp.Or(x.task.Output.PreviewBytes, defaultPreview))
	}
	return ended, nil
}

// fires tries the triggers of a task's children now, since its output is not stored.
// With no result, no condition is met.
func (r *taskRunner) fires(parent string, succeeded bool, result *shell.Result) (children, warnings []string) {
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

// dryRun makes each task's static refusals and its binding.
func (r *taskRunner) dryRun(ctx context.Context) *WorkflowReport {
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
	report := workflowReport(state, r.executions)
	report.DryRun = true
	return report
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
			x.Next = "mend that, and run the command again"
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
