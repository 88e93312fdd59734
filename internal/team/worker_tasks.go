package team

import (
	"context"
	"os"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/team/remote"
	"github.com/landrail/landrail/internal/team/temporal"
)

// A taskPerformer does one step of a teammate's workflow, with this worker's folder, credentials and sandbox.
type taskPerformer struct {
	*execute.Runner
	site    *execute.Site
	user    config.User
	session *WorkflowSession
	gate    *workerGate
}

func (w Worker) stepWorkflow(
	ctx context.Context,
	user config.User,
	teamRemote *remote.Remote,
	chain *remote.Chain,
) (progress temporal.Progress, err error) {
	session, err := NewWorkflowSession(ctx, teamRemote, chain)
	if err != nil || !session.AtWork() {
		return progress, err
	}
	if err := session.EndLostStep(ctx); err != nil {
		return progress, err
	}
	if next, _ := task.Next(session.State()).(task.Began); time.Until(next.Step.Until) > 0 {
		return temporal.Progress{Working: true, Wait: time.Until(next.Step.Until)}, session.Flush(ctx)
	}
	performer, err := w.taskPerformer(user, teamRemote, session)
	if err != nil {
		return progress, err
	}
	var deliveries []func()
	err = session.Advance(ctx, performer, func(s task.State, event task.Event) {
		ended, is := event.(task.Ended)
		if !is {
			return
		}
		w.logf("%s task %s is %s", chain.ID, ended.Task, ended.Status)
		x, p := performer.Executions()[ended.Task], *s.Task(ended.Task)
		if tick := session.Order.Tick; tick != nil && p.Status.Over() && execute.Delivers(x.Task(), x.OK) {
			result := execute.DeliveryOf(x, p)
			result.Schedule, result.Tick = tick.Schedule, tick.At
			result.ID = chain.ID
			deliveries = append(deliveries, func() { w.Deliver(ctx, x.Task().Delivery.Channel, result, w.Log) })
		}
	})
	if err == nil { // only an outcome that is on the record is delivered
		for _, deliver := range deliveries {
			deliver()
		}
	}
	return temporal.Progress{Working: session.AtWork()}, unlessStopped(ctx, err)
}

func (w Worker) taskPerformer(user config.User, from *remote.Remote, session *WorkflowSession) (*taskPerformer, error) {
	dir := user.Team.Worker.Tasks.Dir
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fault.New(fault.NotPermitted, "this worker has no folder for tasks").
			Then("name one as team.worker.tasks.dir in this worker's config.yaml")
	}
	terms := session.State().Terms
	m, err := session.Order.load(terms.Digest)
	if err != nil {
		return nil, err
	}
	trust, err := sign.LoadTrust(user.Team.AllowedSigners)
	if err != nil {
		return nil, err
	}
	site := w.Site(proc.Resolved(dir))
	gate := &workerGate{answers: session.Answers, trust: trust, claim: from.Claim}
	runner, err := site.NewRunner(m, terms, execute.Options{
		Approve: gate.spendOrAsk,
		Restrict: func(binding *approval.Binding) error {
			binding.Team = true
			binding.ValueFiles = nil // only a worker that trusts every member runs a value's command
			return PermitFiles(*binding, user.Team.Worker, site.Host(""))
		},
	})
	if err != nil {
		return nil, err
	}
	runner.Redact(redact.Environment(site.Env())...)
	return &taskPerformer{Runner: runner, site: site, user: user, session: session, gate: gate}, nil
}

// Allow hands back a task that this worker may not run, since another might.
func (p *taskPerformer) Allow(s task.State, next task.Step) error {
	workflow, err := p.Manifest().Workflow(s.Terms.Workflow)
	if err != nil {
		return err
	}
	if obstacle := WorkflowObstacle(workflow, s.Terms); obstacle != "" {
		return fault.New(fault.UnsupportedCapability, "%s cannot work across machines", obstacle)
	}
	t, err := p.Manifest().Task(workflow.ID, next.Task)
	if err != nil {
		return err
	}
	if p.session.Order.Tick != nil && execute.Announces(t.Delivery) {
		if _, err := notify.Channel(p.user, t.Delivery.Channel); err != nil {
			return err
		}
	}
	return PermitTask(t, p.user.Team.Worker, p.site.Dir())
}

// Perform sends a report with the end of each attempt.
func (p *taskPerformer) Perform(ctx context.Context, s task.State, record func(task.Event) error) (task.Event, error) {
	event, err := p.Runner.Perform(ctx, s, record)
	if ended, is := event.(task.Ended); is {
		report := &Report{Approval: p.gate.receipt, Warnings: p.Executions()[ended.Task].Warnings}
		if path, err := p.site.ExecutionEvidence(ended.Execution); err == nil && ended.Evidence != "" {
			report.Evidence, _ = os.ReadFile(path) // it was just written; without it, verify says that it is missing
		}
		p.session.Report = report
	}
	return event, err
}
