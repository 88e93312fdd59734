package tasks

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
)

func (svc *Service) executor(terms task.Terms) Executor { return svc.Executors.For(terms, nil, nil) }

// newRunner prepares the performer of the person's own workflow.
func (svc *Service) newRunner(
	m *manifest.Manifest,
	terms task.Terms,
	watcher Watcher,
	dryRun bool,
) (*execute.Runner, error) {
	executor := svc.executor(terms)
	runner, err := svc.Site.NewRunner(m, terms, execute.Options{
		DryRun:    dryRun,
		Stdout:    watcher.Stdout,
		Stderr:    watcher.Stderr,
		Prompt:    svc.prompter(watcher),
		Records:   records{Service: svc},
		Preflight: executor.Preflight,
	})
	if err != nil {
		return nil, err
	}
	_, err = executor.Preflight(func() error {
		runner.Forbid(svc.Site.ManifestSecrets(m)...) // these are in the files that the manifest names
		return nil
	})
	return runner, err
}

// drive has a workflow's executor work on it until it halts, and reports it.
// runner may be nil if the workflow is over, or if the executor's own workers have it.
func (svc *Service) drive(
	ctx context.Context,
	claimed engine.Workflow,
	runner *execute.Runner,
	watcher Watcher,
	detach bool,
) (*WorkflowReport, error) {
	var m *manifest.Manifest
	var made map[string]*execute.Execution
	job := engine.Job[task.State, task.Event, task.Step]{Held: claimed.Held, Note: watcher.Note, Detach: detach}
	if runner != nil {
		m, made = runner.Manifest(), runner.Executions()
		job.Performer = runner
	}
	heard := map[string]*execute.Execution{}
	job.Watch = func(s task.State, event task.Event) {
		if ended, _ := event.(task.Ended); watcher.Event != nil {
			watcher.Event(s, event, cmp.Or(made[ended.Task], heard[ended.Task]))
		}
	}
	executor := svc.Executors.For(claimed.State().Terms, m, func(x *execute.Execution) { heard[x.Source.Task] = x })
	err := executor.Drive(ctx, job)

	s := claimed.State()
	if s.Status == task.Waiting {
		svc.Site.Announce(ctx, s.ID)
	}
	result := workflowReport(s, made)
	result.Team = history.ReportPlacement(executor.Placement(ctx, s))
	for _, p := range s.Tasks {
		if x := heard[p.ID]; x != nil {
			result.warn(p.ID, x.Warnings)
		}
	}
	return result, err
}

// concluded reports a workflow that is over, once its executor knows that.
func (svc *Service) concluded(ctx context.Context, claimed engine.Workflow) (*WorkflowReport, error) {
	return svc.drive(ctx, claimed, nil, Watcher{}, true)
}

func (svc *Service) stopUnheld(ctx context.Context, s task.State) error {
	claimed, err := svc.Engine().ClaimWorkflow(ctx, s.ID)
	if err != nil {
		return err
	}
	defer claimed.Release() //nolint:errcheck // closing a lock file loses nothing
	job := engine.Job[task.State, task.Event, task.Step]{Held: claimed.Held, Watch: func(task.State, task.Event) {}}
	return svc.executor(s.Terms).Stop(ctx, job)
}

func dryRunReport(ctx context.Context, runner *execute.Runner) *WorkflowReport {
	result := workflowReport(runner.DryRun(ctx), runner.Executions())
	result.DryRun = true
	return result
}
