package temporal

import (
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/landrail/landrail/internal/base/fault"
)

// The causes, as context.Cause gives them, with which a step's context ends.
// Losing the server is not one: the step goes on.
var (
	// ErrStopped means that a person stopped the run. Save, and record the halt.
	ErrStopped = errors.New("the run was stopped")
	// ErrLeaving means that this worker is shutting down. Save, leave the run
	// running and return an error, and another worker goes on.
	ErrLeaving = errors.New("the worker is shutting down")
)

// Progress is what a step says of its run.
type Progress struct {
	// Working asks for another step.
	Working bool `json:"working"`
	// Wait puts that step off, unless a Wake comes first. It occupies no worker.
	Wait time.Duration `json:"wait,omitempty"`
}

// A Stepper does one step of a run. An error hands the step back, to be offered
// to any worker after a growing pause. Only the error's fault code leaves the machine.
type Stepper func(ctx context.Context, id string) (Progress, error)

// A Firer makes the run for one tick of a schedule and returns its id, which is
// then stepped, or "" for no run. It may be asked twice for one tick, and must
// then return the same id. An error hands the tick back.
type Firer func(ctx context.Context, schedule string, at time.Time) (id string, err error)

// A Worker is what this machine does for the team.
type Worker struct {
	Step Stepper
	// Fire may be nil, which hands every tick back.
	Fire Firer
	// Concurrency is how many steps it does at once; at least one.
	Concurrency int
	// Ready, if set, is called once it takes work.
	Ready func()
	// HandedBack, if set, is told the whole error of each step or tick that is handed back.
	HandedBack func(id string, err error)
}

// Work takes steps from the team's queue until ctx ends. It then ends those in
// hand with ErrLeaving, waits for them and returns nil. It outlasts an absent server.
func (c *Client) Work(ctx context.Context, w Worker) error {
	leaving, leave := context.WithCancelCause(context.WithoutCancel(ctx))
	defer leave(ErrLeaving)
	s := &shift{Worker: w, client: c, leaving: leaving}
	fatal := make(chan error, 1)
	worker.SetBinaryChecksum("landrail") // or it hashes the executable
	poller := worker.New(c.sdk, c.config.TaskQueue, worker.Options{
		MaxConcurrentActivityExecutionSize: max(w.Concurrency, 1),
		DisableEagerActivities:             true, // so that steps go round all workers
		StickyScheduleToStartTimeout:       2 * time.Second,
		DeadlockDetectionTimeout:           time.Minute, // checks may starve this process
		WorkerStopTimeout:                  2 * time.Second,
		OnFatalError: func(err error) {
			select {
			case fatal <- err:
			default:
			}
		},
	})
	poller.RegisterWorkflowWithOptions(run, workflow.RegisterOptions{Name: runWorkflow})
	poller.RegisterWorkflowWithOptions(tick, workflow.RegisterOptions{Name: tickWorkflow})
	poller.RegisterActivityWithOptions(s.step, activity.RegisterOptions{Name: stepActivity})
	poller.RegisterActivityWithOptions(s.fire, activity.RegisterOptions{Name: fireActivity})
	if err := poller.Start(); err != nil {
		return c.explain(err)
	}
	if w.Ready != nil {
		w.Ready()
	}
	var err error
	select {
	case <-ctx.Done():
	case err = <-fatal:
	}
	leave(ErrLeaving)
	s.inHand.Lock()   // waits for every step; a later one sees leaving
	s.inHand.Unlock() //nolint:staticcheck // the wait is the point
	poller.Stop()
	return c.explain(err)
}

// A shift is one call of Work.
type shift struct {
	Worker
	client  *Client
	leaving context.Context
	inHand  sync.RWMutex
}

func (s *shift) step(ctx context.Context, id string) (progress Progress, err error) {
	err = s.attend(ctx, id, func(ctx context.Context) (err error) {
		progress, err = s.Step(ctx, id)
		return err
	})
	return progress, err
}

func (s *shift) fire(ctx context.Context, f firing) (id string, err error) {
	err = s.attend(ctx, f.Schedule, func(ctx context.Context) (err error) {
		if s.Fire == nil {
			return fault.New(fault.NotPermitted, "this worker fires no schedules")
		}
		if id, err = s.Fire(ctx, f.Schedule, f.At); err == nil && id != "" {
			err = checkID(id)
		}
		return err
	})
	return id, err
}

// attend does work under heartbeats, and reduces its error to a code. The SDK
// would end the activity's context at the first heartbeat that fails, and throw
// away a call whenever the server restarts, so work gets a context of its own.
func (s *shift) attend(activityCtx context.Context, id string, work func(context.Context) error) error {
	s.inHand.RLock()
	defer s.inHand.RUnlock()
	if s.leaving.Err() != nil {
		return coded(context.Canceled)
	}
	if err := checkID(id); err != nil { // anyone who can reach the server can name one
		return sdk.NewNonRetryableApplicationError("", string(fault.InvalidInput), nil)
	}
	ctx, cancel := context.WithCancelCause(s.leaving)
	defer cancel(nil)
	release := s.client.keepAlive(activity.GetInfo(activityCtx), func() { cancel(ErrStopped) })
	err := recovering(ctx, work)
	release()
	if err == nil {
		return nil
	}
	if ctx.Err() == nil && s.HandedBack != nil {
		s.HandedBack(id, err)
	}
	return coded(err)
}

// recovering keeps a panic's text from the SDK, which would send it to the server.
func recovering(ctx context.Context, work func(context.Context) error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fault.New(fault.Internal, "panic: %v\n%s", p, debug.Stack())
		}
	}()
	return work(ctx)
}

func coded(err error) error {
	code := string(fault.From(err).Code)
	if !isID(code) {
		code = string(fault.Internal)
	}
	return sdk.NewApplicationError(code, code)
}
