package app

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/team"
	"github.com/landrail/landrail/internal/team/remote"
	"github.com/landrail/landrail/internal/team/temporal"
)

// A taskVisitor performs one step of another's workflow, with this worker's folder, credentials and sandbox.
type taskVisitor struct {
	*taskRunner
	visit *team.WorkflowSession
}

// stepWorkflow is stepRun for a manifest's workflow.
func (a *App) stepWorkflow(
	ctx context.Context,
	user config.User,
	remote *remote.Remote,
	chain *remote.Chain,
	say func(string, ...any),
) (progress temporal.Progress, err error) {
	visit, err := team.NewWorkflowSession(ctx, remote, chain)
	if err != nil || !visit.AtWork() {
		return progress, err
	}
	if err := visit.EndLostStep(ctx); err != nil {
		return progress, err
	}
	if next, _ := task.Next(visit.State()).(task.Began); time.Until(next.Step.Until) > 0 {
		return temporal.Progress{Working: true, Wait: time.Until(next.Step.Until)}, visit.Flush(ctx)
	}
	visitor, err := a.taskVisitor(user, remote, visit)
	if err != nil {
		return progress, err
	}
	var results []func()
	err = visit.Advance(ctx, visitor, func(state task.State, event task.Event) {
		ended, is := event.(task.Ended)
		if !is {
			return
		}
		say("%s task %s is %s", chain.ID, ended.Task, ended.Status)
		x := visitor.executions[ended.Task]
		p := *state.Task(ended.Task)
		tick := visit.Order.Tick
		if tick != nil && p.Status.Over() && delivers(x.task, x.OK) {
			results = append(results, func() {
				r := taskResult(x, p)
				r.Schedule = tick.Schedule
				r.Tick = tick.At
				r.ID = chain.ID
				a.deliver(ctx, x.task.Delivery.Channel, r, func(line string) { say("%s", line) })
			})
		}
	})
	if err == nil { // only an outcome that is on the record is told
		for _, tell := range results {
			tell()
		}
	}
	if errors.Is(context.Cause(ctx), temporal.ErrStopped) && fault.Is(err, fault.Interrupted) {
		err = nil // how the task ended is saved, and the person records the halt
	}
	return temporal.Progress{Working: visit.AtWork()}, err
}

func (a *App) taskVisitor(user config.User, remote *remote.Remote, visit *team.WorkflowSession) (*taskVisitor, error) {
	dir := user.Team.Worker.Tasks.Dir
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fault.New(fault.NotPermitted, "this worker has no folder for tasks").
			Then("name one as team.worker.tasks.dir in this worker's config.yaml")
	}
	terms := visit.State().Terms
	m, err := a.orderedManifest(visit.Order, terms.Digest)
	if err != nil {
		return nil, err
	}
	trust, err := sign.LoadTrust(user.Team.AllowedSigners)
	if err != nil {
		return nil, err
	}
	there := *a
	there.dir = proc.Resolved(dir)
	runner, err := there.taskRunner(m, terms, TaskWatcher{}, false)
	if err != nil {
		return nil, err
	}
	runner.redactor.Add(a.environmentSecrets()...)
	runner.team = &teamGate{answers: visit.Answers, trust: trust, claim: remote.Claim}
	return &taskVisitor{taskRunner: runner, visit: visit}, nil
}

// Allow hands back a task that this worker may not run, since another might.
func (v *taskVisitor) Allow(_ task.State, step task.Step) error {
	if obstacle := team.WorkflowObstacle(v.workflow, v.terms); obstacle != "" {
		return fault.New(fault.UnsupportedCapability, "%s cannot work across machines", obstacle)
	}
	t, err := v.manifest.Task(v.workflow.ID, step.Task)
	if err != nil {
		return err
	}
	if v.visit.Order.Tick != nil && announces(t.Delivery) {
		if _, err := notify.Channel(v.user, t.Delivery.Channel); err != nil {
			return err
		}
	}
	return team.PermitTask(t, v.user.Team.Worker, v.app.dir)
}

// Perform sends a report with the end of each attempt.
func (v *taskVisitor) Perform(
	ctx context.Context,
	state task.State,
	record func(task.Event) error,
) (task.Event, error) {
	event, err := v.taskRunner.Perform(ctx, state, record)
	if ended, is := event.(task.Ended); is {
		v.visit.Report = &team.Report{Approval: v.team.receipt, Warnings: v.executions[ended.Task].Warnings}
		if path, err := v.app.executionEvidence(ended.Execution); err == nil && ended.Evidence != "" {
			v.visit.Report.Evidence, _ = os.ReadFile(
				path,
			) // it was just written; without it, verify says that it is missing
		}
	}
	return event, err
}

// fireForTeam is a temporal.Firer.
func (a *App) fireForTeam(
	ctx context.Context,
	schedule string,
	at time.Time,
	say func(string, ...any),
) (string, error) {
	_, remote, err := a.teamRemote(ctx)
	if err != nil {
		return "", err
	}
	id, err := team.Fire(ctx, remote, schedule, at)
	if err == nil && id == "" {
		say("%s: a tick was skipped, since an earlier one has not ended", schedule)
	}
	return id, err
}
