package temporal

import (
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// Histories are replayed, so a change to what a workflow does takes a new version in its name.
const (
	runWorkflow  = "landrail.run.v1"
	tickWorkflow = "landrail.tick.v1"
	stepActivity = "landrail.step.v1"
	fireActivity = "landrail.fire.v1"

	wakeSignal = "wake"
	stopSignal = "stop"
	// A worker that the server gave up for dead says that it still has its step, and then that it has not.
	holdingSignal  = "holding"
	releasedSignal = "released"
)

// stepsPerHistory keeps a history near 600 events, far below the server's limit.
const stepsPerHistory = 100

// An order is a workflow's whole input.
type order struct {
	ID string `json:"id"`
	// Silence is the heartbeat timeout.
	Silence time.Duration `json:"silence"`
}

// activityOptions has the server retry what a worker hands back, which adds nothing to the history.
func (o order) activityOptions(final ...string) workflow.ActivityOptions {
	return workflow.ActivityOptions{
		StartToCloseTimeout: 365 * 24 * time.Hour, // a run's own limits end its steps
		HeartbeatTimeout:    o.Silence,
		WaitForCancellation: true,
		RetryPolicy: &sdk.RetryPolicy{
			InitialInterval: 250 * time.Millisecond, BackoffCoefficient: 1.5, MaximumInterval: 30 * time.Second,
			NonRetryableErrorTypes: final,
		},
	}
}

// run gives out one step after another. It ends when the run rests, so that a
// run that waits for a person costs the server nothing, and Wake starts it anew.
func run(ctx workflow.Context, o order) error {
	working, stop := workflow.WithCancel(
		workflow.WithActivityOptions(ctx, o.activityOptions("TemporalTimeout:Heartbeat")),
	)
	stops, wakes := workflow.GetSignalChannel(ctx, stopSignal), workflow.GetSignalChannel(ctx, wakeSignal)
	workflow.Go(ctx, func(ctx workflow.Context) {
		stops.Receive(ctx, nil)
		drain(wakes) // only a later one outranks the stop
		stop()
	})
	for range stepsPerHistory {
		drain(wakes) // the step reads whatever they announced
		var progress Progress
		err := workflow.ExecuteActivity(working, stepActivity, o.ID).Get(ctx, &progress)
		switch {
		case working.Err() != nil:
		case err != nil:
			awaitSilence(working, o.Silence)
		case !progress.Working && wakes.Len() == 0:
			return nil
		case progress.Wait > 0:
			_, _ = workflow.AwaitWithTimeout(working, progress.Wait, func() bool { return wakes.Len() > 0 })
		}
		if working.Err() != nil && wakes.Len() == 0 {
			return nil
		}
		if working.Err() != nil || workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
			break
		}
	}
	return workflow.NewContinueAsNewError(ctx, runWorkflow, o)
}

// awaitSilence follows a missed heartbeat, which may be the server's own fault.
// It waits for a worker that turns out to be alive, whose call is already paid for.
func awaitSilence(ctx workflow.Context, silence time.Duration) {
	holding := workflow.GetSignalChannel(ctx, holdingSignal)
	released := workflow.GetSignalChannel(ctx, releasedSignal)
	for {
		heard, _ := workflow.AwaitWithTimeout(ctx, silence, func() bool { return holding.Len()+released.Len() > 0 })
		drain(holding)
		if drain(released) || !heard {
			return
		}
	}
}

func drain(signals workflow.ReceiveChannel) (some bool) {
	for signals.ReceiveAsync(nil) {
		some = true
	}
	return some
}

// A firing is one tick of a schedule.
type firing struct {
	Schedule string    `json:"schedule"`
	At       time.Time `json:"at"`
}

// tick has a worker make the run of one tick, and lasts while that run is at
// work, which is what the schedule's overlap policy looks at.
func tick(ctx workflow.Context, o order) error {
	at, _ := workflow.GetTypedSearchAttributes(ctx).GetTime(sdk.NewSearchAttributeKeyTime("TemporalScheduledStartTime"))
	err := workflow.ExecuteActivity(
		workflow.WithActivityOptions(ctx, o.activityOptions()),
		fireActivity,
		firing{Schedule: o.ID, At: at},
	).
		Get(ctx, &o.ID)
	if err != nil || o.ID == "" {
		return err
	}
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:        name(workflow.GetInfo(ctx).TaskQueueName, "run", o.ID),
		ParentClosePolicy: enumspb.PARENT_CLOSE_POLICY_ABANDON,
	})
	_ = workflow.ExecuteChildWorkflow(ctx, runWorkflow, o).Get(ctx, nil) // it was woken already, or stopped
	return nil
}
