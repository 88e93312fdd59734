package temporal

import (
	"context"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/landrail/landrail/internal/base/fault"
)

const (
	stopPoll = 200 * time.Millisecond
	// stopUnheard is how long a stop waits on a run whose step no worker has.
	stopUnheard = 2 * time.Second
	// stopTimeout covers the end of the children and the saving of a large tree.
	stopTimeout = time.Minute
	// untakenAfter is much longer than an idle worker needs to take what is offered.
	untakenAfter = 5 * time.Second
)

// Wake has workers step the run until a step says that it is no longer at work.
// Call it after every change to the run's record. It may be repeated freely, and
// needs no worker to be up.
func (c *Client) Wake(ctx context.Context, id string) error {
	if err := checkID(id); err != nil {
		return err
	}
	return c.call(ctx, func(ctx context.Context) error {
		_, err := c.sdk.SignalWithStartWorkflow(
			ctx,
			c.runName(id),
			wakeSignal,
			nil,
			client.StartWorkflowOptions{TaskQueue: c.config.TaskQueue},
			runWorkflow,
			c.order(id),
		)
		return err
	})
}

// Stop ends the run's step with ErrStopped, waits for it, and gives out no other
// until Wake. Between steps no Stepper hears of it, so the caller records the
// halt if the run's record still says that it is running.
func (c *Client) Stop(ctx context.Context, id string) error {
	if err := checkID(id); err != nil {
		return err
	}
	signal := func(ctx context.Context) error { return c.signal(ctx, c.runName(id), stopSignal) }
	if err := c.call(ctx, signal); err != nil && !notFound(err) {
		return err
	}
	asked := time.Now()
	for lastHeld := asked; ; {
		status, err := c.Status(ctx, id)
		if err != nil || !status.Awake {
			return err
		}
		if status.Held {
			lastHeld = time.Now()
		}
		if time.Since(lastHeld) > stopUnheard || time.Since(asked) > stopTimeout {
			break
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(stopPoll):
		}
	}
	// Only a worker can answer a signal, and there may be none.
	err := c.call(
		ctx,
		func(ctx context.Context) error { return c.sdk.TerminateWorkflow(ctx, c.runName(id), "", stopSignal) },
	)
	if notFound(err) {
		return nil
	}
	return err
}

// A Status is what the server knows of a run.
type Status struct {
	// Awake is false if no step will be given out before a Wake.
	Awake bool
	// Held is true while a worker has a step.
	Held bool
	// HandedBack is the code of the error with which a worker last gave up the present step.
	HandedBack fault.Code
	// Untaken is true once work has been on offer for some seconds. Workers still counts those that have just gone.
	Untaken bool
}

// Status asks the server about a run. It needs no worker to be up.
func (c *Client) Status(ctx context.Context, id string) (status Status, err error) {
	if err := checkID(id); err != nil {
		return status, err
	}
	err = c.call(ctx, func(ctx context.Context) error {
		found, err := c.sdk.DescribeWorkflow(ctx, c.runName(id), "")
		if notFound(err) {
			return nil
		} else if err != nil {
			return err
		}
		status.Awake = found.Status == enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING
		task := found.RawResponse.GetPendingWorkflowTask()
		if task.GetState() == enumspb.PENDING_WORKFLOW_TASK_STATE_SCHEDULED {
			status.Untaken = time.Since(task.GetScheduledTime().AsTime()) > untakenAfter
		}
		for _, step := range found.RawResponse.GetPendingActivities() {
			status.Held = status.Awake && step.GetState() != enumspb.PENDING_ACTIVITY_STATE_SCHEDULED
			status.Untaken = !status.Held && time.Since(step.GetScheduledTime().AsTime()) > untakenAfter
			if code := step.GetLastFailure().GetApplicationFailureInfo().GetType(); isID(code) {
				status.HandedBack = fault.Code(code)
			}
		}
		return nil
	})
	return status, err
}

// Workers counts the workers that asked for a step in the last few minutes.
func (c *Client) Workers(ctx context.Context) (count int, err error) {
	err = c.call(ctx, func(ctx context.Context) error {
		queue, err := c.sdk.DescribeTaskQueue(ctx, c.config.TaskQueue, enumspb.TASK_QUEUE_TYPE_WORKFLOW)
		count = len(queue.GetPollers())
		return err
	})
	return count, err
}

func (c *Client) runName(id string) string { return name(c.config.TaskQueue, "run", id) }

func (c *Client) order(id string) order {
	return order{ID: id, Silence: time.Duration(c.config.HeartbeatTimeout)}
}

func (c *Client) signal(ctx context.Context, workflowID, signal string) error {
	return c.sdk.SignalWorkflow(ctx, workflowID, "", signal, nil)
}
