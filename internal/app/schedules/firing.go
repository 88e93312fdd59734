package schedules

import (
	"cmp"
	"context"
	"os"
	"sync"
	"time"

	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
)

// Fire serves the schedules of this machine's journal until ctx ends. Any goroutine may call log.
func (svc *Service) Fire(ctx context.Context, log func(line string)) error {
	store, err := svc.ScheduleStore(ctx)
	if err != nil {
		return err
	}
	attend := func(ctx context.Context, s schedule.Schedule, f schedule.Firing, began func(string) error) error {
		return (&firing{Firing: f, worker: svc, store: store, schedule: s, began: began, log: log}).attend(ctx)
	}
	return schedule.Worker{Store: store, Attend: attend, Log: log}.Run(ctx)
}

// firingPoll is how often a worker looks at work that waits, or that another process has.
const firingPoll = time.Second

// A firing is the work of one tick, in a worker.
type firing struct {
	schedule.Firing
	worker   *Service // is shared by all firings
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
func (f *firing) apart(ctx context.Context, do func(*Service) error) error {
	if _, err := os.ReadDir(f.schedule.Dir); err != nil {
		return fault.New(fault.InvalidInput, "cannot work in the schedule's folder: %w", err).
			Then("restore it, or: landrail schedule remove %s", f.schedule.ID)
	}
	svc := f.worker.NewRequest(f.schedule.Dir)
	defer svc.Close()
	_, err := svc.OpenEngine(ctx)
	if err == nil {
		err = do(svc)
	}
	return err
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
	if report != nil {
		result.Assurance = string(report.Assurance)
	}
	if channel := f.schedule.Run.Channel; channel != "" {
		f.deliver(ctx, channel, result)
	}
	return err
}

func (f *firing) haltedRun(ctx context.Context) (*report.Report, error) {
	if f.Work == "" {
		if err := f.apart(ctx, func(svc *Service) error { return f.queueRun(ctx, svc) }); err != nil {
			return nil, err
		}
	}
	for {
		// Each look is a request of its own, so that a long wait holds no repository.
		reader := f.worker.NewRequest(f.worker.Dir())
		state, err := reader.History.Load(ctx, f.Work)
		reader.Close()
		if err != nil {
			return nil, err
		} else if !state.Status.AtWork() {
			return f.worker.History.Report(state), nil
		}
		if err := f.pause(ctx); err != nil {
			return nil, err
		}
	}
}

// attendTasks sees a workflow to its end, through any waits for approvals. One
// that a person stops, or whose task is in doubt, is left to them in the inbox.
func (f *firing) attendTasks(ctx context.Context) error {
	inherited := f.Work != ""
	if !inherited {
		if err := f.apart(ctx, func(svc *Service) error { return f.startTasks(ctx, svc) }); err != nil {
			return f.deliverFailure(ctx, f.schedule.Tasks.Digest, f.schedule.Tasks.Root, err)
		}
	}
	for ; ctx.Err() == nil; inherited = false {
		s, err := f.worker.Engine().LoadWorkflow(ctx, f.Work)
		if err != nil {
			return err
		}
		answers, err := f.worker.Tasks.Answers(ctx, s)
		switch {
		case err != nil:
			return err
		case s.Status == task.Succeeded:
			return nil
		case s.Status.Over():
			return s.Fault
		case f.worker.Engine().Held(s.ID):
			err = f.pause(ctx)
		case s.Doubt() != nil:
			return f.deliverFailure(ctx, s.Terms.Digest, s.Doubt().ID, s.Fault)
		case s.Status == task.Stopped && !inherited:
			return s.Fault
		case s.Status == task.Stopped || len(answers) > 0:
			err = f.apart(ctx, func(svc *Service) error { return svc.Tasks.ResumeTick(ctx, f.Work, f.watcher(ctx)) })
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
	m, err := f.worker.Tasks.LoadManifest(f.store.ManifestPath(digest), nil)
	if err != nil || m.Digest != digest {
		return nil, fault.New(fault.ManifestChanged,
			"the copy of the manifest of %s is missing or was changed", f.schedule.ID).
			Then("landrail task apply MANIFEST")
	}
	return m, nil
}

func (f *firing) startTasks(ctx context.Context, svc *Service) error {
	m, err := f.manifest(f.schedule.Tasks.Digest)
	if err != nil {
		return err
	}
	terms, err := execute.ScheduledTerms(m, f.schedule)
	if err != nil {
		return err
	}
	terms.Source = f.store.ManifestPath(m.Digest)
	tick := tasks.Tick{Schedule: f.schedule.ID, Manifest: m, Terms: terms, Began: f.begin}
	return svc.Tasks.StartTick(ctx, tick, f.watcher(ctx))
}

// watcher delivers each task's last attempt.
func (f *firing) watcher(ctx context.Context) tasks.Watcher {
	return tasks.Watcher{
		Event: func(state task.State, _ task.Event, x *execute.Execution) {
			if x == nil {
				return
			}
			switch p := state.Task(x.Source.Task); {
			case p.Status == task.Waiting:
				f.log(f.schedule.ID + ": task " + p.ID + " of " + state.ID + " waits; next: " + x.Next)
			case p.Status.Over() && execute.Delivers(x.Task(), x.OK):
				f.deliver(ctx, x.Task().Delivery.Channel, execute.DeliveryOf(x, *p))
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
	if t, err := m.Task(f.schedule.Tasks.Workflow, id); err == nil && execute.Announces(t.Delivery) {
		f.deliver(
			ctx,
			t.Delivery.Channel,
			notify.Result{Task: id, To: t.Delivery.To, State: string(task.Failed), Error: fault.From(failure)},
		)
	}
	return failure
}

func (f *firing) queueRun(ctx context.Context, svc *Service) error {
	draft, err := svc.Runs.Propose(ctx, runRequestOf(*f.schedule.Run))
	if err == nil {
		_, err = svc.Runs.Enqueue(ctx, draft, f.begin)
	}
	return err
}
