package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/manifest"
)

// firingPoll is how often a worker looks at work that waits, or that another process has.
const firingPoll = time.Second

// A firing is the work of one tick, in a worker.
type firing struct {
	schedule.Firing
	worker   *App // shared by all firings, which only read through its engine
	store    schedule.Store
	schedule schedule.Schedule
	began    func(work string) error
	log      func(line string)

	deliveries sync.WaitGroup
}

func (f *firing) attend(ctx context.Context) error {
	defer f.deliveries.Wait()
	if f.schedule.Run != nil {
		return f.attendRun(ctx)
	}
	return f.attendTasks(ctx)
}

// apart does one stretch of work as a command of its own would, in the schedule's folder.
func (f *firing) apart(ctx context.Context, do func(*App) error) error {
	if _, err := os.ReadDir(f.schedule.Dir); err != nil {
		return fault.New(fault.InvalidInput, "cannot work in the schedule's folder: %w", err).
			Then("restore it, or: landrail schedule remove %s", f.schedule.ID)
	}
	a, err := New(f.worker.env, f.schedule.Dir)
	if err != nil {
		return err
	}
	if _, err = a.state(ctx); err == nil {
		err = do(a)
	}
	return errors.Join(err, a.Close())
}

func (f *firing) begin(work string) error {
	f.Work = work
	return f.began(work)
}

func (f *firing) pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
	case <-time.After(firingPoll):
	}
	return ctx.Err()
}

// attendRun queues a run, and ends when that halts. The run has a process of its own, and outlives the worker.
func (f *firing) attendRun(ctx context.Context) error {
	report, err := f.haltedRun(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	result := notify.Result{OK: err == nil && report.OK, State: "failed"}
	if err != nil {
		result.Error = fault.From(err)
	} else if result.State, result.Next = string(report.State), report.Next; !report.OK {
		result.Error = &fault.Error{Code: report.Code, Message: report.Message, Next: report.Next}
		err = result.Error
	}
	if channel := f.schedule.Run.Channel; channel != "" {
		f.deliver(ctx, channel, result)
	}
	return err
}

func (f *firing) haltedRun(ctx context.Context) (*report.Report, error) {
	if f.Work == "" {
		if err := f.apart(ctx, func(a *App) error { return f.queueRun(ctx, a) }); err != nil {
			return nil, err
		}
	}
	for {
		// An App of its own takes in what a team's workers have done.
		reader := &App{
			env:       f.worker.env,
			dir:       f.worker.dir,
			paths:     f.worker.paths,
			engine:    f.worker.engine,
			announcer: f.worker.announcer,
			inUse:     map[string]io.Closer{},
			looks:     map[string]syncAttempt{},
		}
		state, err := reader.load(ctx, f.Work)
		reader.releaseRepositories()
		if err != nil {
			return nil, err
		} else if !state.Status.AtWork() {
			return reader.report(state), nil
		}
		if err := f.pause(ctx); err != nil {
			return nil, err
		}
	}
}

func (f *firing) queueRun(ctx context.Context, a *App) error {
	proposal, err := a.Propose(ctx, runRequestOf(*f.schedule.Run))
	if err != nil {
		return err
	}
	proposal.queued = true
	run, err := a.begin(ctx, proposal)
	if err != nil {
		return err
	}
	defer run.Release() //nolint:errcheck // closing a lock file loses nothing
	if err := f.begin(run.State().Run); err != nil {
		return err
	}
	_, err = a.handOver(ctx, run)
	return err
}

// attendTasks sees a workflow to its end, through any waits for approvals. One
// that a person stops, or whose task is in doubt, is left to them in the inbox.
func (f *firing) attendTasks(ctx context.Context) error {
	inherited := f.Work != ""
	if !inherited {
		if err := f.apart(ctx, func(a *App) error { return f.startTasks(ctx, a) }); err != nil {
			return f.deliverFailure(ctx, f.schedule.Tasks.Digest, f.schedule.Tasks.Root, err)
		}
	}
	for ; ctx.Err() == nil; inherited = false {
		s, err := f.worker.engine.LoadWorkflow(ctx, f.Work)
		if err != nil {
			return err
		}
		answers, err := f.worker.answers(ctx, s)
		switch {
		case err != nil:
			return err
		case s.Status == task.Succeeded:
			return nil
		case s.Status.Over():
			return s.Fault
		case f.worker.engine.Held(s.ID):
			err = f.pause(ctx)
		case s.Doubt() != nil:
			return f.deliverFailure(ctx, s.Terms.Digest, s.Doubt().ID, s.Fault)
		case s.Status == task.Stopped && !inherited:
			return s.Fault
		case s.Status == task.Stopped || len(answers) > 0:
			err = f.apart(ctx, func(a *App) error { return f.resumeTasks(ctx, a) })
		default:
			err = f.pause(ctx)
		}
		if err != nil && !fault.Is(err, fault.RunBusy) {
			return err
		}
	}
	return ctx.Err()
}

func (f *firing) manifest(digest string) (*manifest.Manifest, error) {
	m, err := f.worker.LoadManifest(f.store.ManifestPath(digest), nil)
	if err != nil || m.Digest != digest {
		return nil, fault.New(fault.ManifestChanged, "the copy of the manifest of %s is missing or was changed", f.schedule.ID).
			Then("landrail task apply MANIFEST")
	}
	return m, nil
}

func (f *firing) startTasks(ctx context.Context, a *App) error {
	m, err := f.manifest(f.schedule.Tasks.Digest)
	if err != nil {
		return err
	}
	terms, err := scheduledTerms(m, f.schedule)
	if err != nil {
		return err
	}
	terms.Source = f.store.ManifestPath(m.Digest)
	runner, err := a.taskRunner(m, terms, f.watcher(ctx), false)
	if err != nil {
		return err
	}
	held, err := a.engine.StartWorkflow(ctx, f.schedule.ID, terms)
	if err != nil {
		return err
	}
	defer held.Release() //nolint:errcheck // closing a lock file loses nothing
	if err := f.begin(held.State().ID); err != nil {
		return err
	}
	_, err = runner.drive(ctx, held)
	return err
}

func (f *firing) resumeTasks(ctx context.Context, a *App) error {
	held, err := a.engine.ClaimWorkflow(ctx, f.Work)
	if err != nil {
		return err
	}
	defer held.Release() //nolint:errcheck // closing a lock file loses nothing
	if s := held.State(); s.Status.Over() || s.Doubt() != nil {
		return nil // a person was quicker
	}
	return f.goOn(ctx, a, held)
}

// goOn fails each task whose approval has lapsed, which a person's resume would ask for anew.
func (f *firing) goOn(ctx context.Context, a *App, held engine.Workflow) error {
	runner, err := a.reopen(ctx, held.State(), ResumeRequest{}, f.watcher(ctx))
	if err != nil {
		return err
	}
	answers, err := a.answers(ctx, held.State())
	if err != nil {
		return err
	}
	runner.refusals = map[string]error{}
	for id, answer := range answers {
		if answer == approval.Expired || answer == approval.Revoked {
			runner.refusals[id] = fault.New(fault.ApprovalDenied, "the approval of task %s %s", id, answerWords(answer)).
				Then("landrail task approvals")
		}
	}
	if err := held.Record(ctx, task.Resumed{}); err != nil {
		return err
	}
	_, err = runner.drive(ctx, held)
	return err
}

// watcher delivers each task's last attempt.
func (f *firing) watcher(ctx context.Context) TaskWatcher {
	return TaskWatcher{
		Event: func(state task.State, _ task.Event, x *Execution) {
			if x == nil {
				return
			}
			switch p := state.Task(x.Source.Task); {
			case p.Status == task.Waiting:
				f.log(f.schedule.ID + ": task " + p.ID + " of " + state.ID + " waits; next: " + x.Next)
			case p.Status.Over() && delivers(x.task, x.OK):
				f.deliver(ctx, x.task.Delivery.Channel, taskResult(x, *p))
			}
		},
	}
}

// deliverFailure tells a task's channel of a failure that no execution reported, and returns it.
func (f *firing) deliverFailure(ctx context.Context, digest, id string, failure error) error {
	m, err := f.manifest(digest)
	if err != nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), failure)
	}
	if t, err := m.Task(f.schedule.Tasks.Workflow, id); err == nil && announces(t.Delivery) {
		f.deliver(
			ctx,
			t.Delivery.Channel,
			notify.Result{Task: id, To: t.Delivery.To, State: string(task.Failed), Error: fault.From(failure)},
		)
	}
	return failure
}
