package temporal

import (
	"context"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/activity"
)

// beatInterval is also how long a stop takes to reach a step.
func beatInterval(silence time.Duration) time.Duration {
	return min(max(silence/6, 100*time.Millisecond), 5*time.Second)
}

// keepAlive tells the server that a step is in hand, until release. It calls
// stopped once the step is no longer wanted.
func (c *Client) keepAlive(step activity.Info, stopped func()) (release func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	givenUp := false // for dead, by the server
	interval := beatInterval(step.HeartbeatTimeout)
	beat := func() {
		ctx, cancel := context.WithTimeout(ctx, max(2*interval, time.Second))
		defer cancel()
		if !givenUp {
			reply, err := c.sdk.WorkflowService().RecordActivityTaskHeartbeat(ctx,
				&workflowservice.RecordActivityTaskHeartbeatRequest{
					Namespace: c.config.Namespace,
					TaskToken: step.TaskToken,
				})
			givenUp = notFound(err)
			if reply.GetCancelRequested() {
				stopped()
			}
		}
		// The workflow waits for these, so if it has ended, it was stopped.
		if givenUp &&
			notFound(
				c.sdk.SignalWorkflow(ctx, step.WorkflowExecution.ID, step.WorkflowExecution.RunID, holdingSignal, nil),
			) {
			stopped()
		}
	}
	go func() {
		defer close(done)
		for tick := time.Tick(interval); ; beat() {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
		}
	}()
	return func() {
		cancel()
		<-done
		if givenUp {
			ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
			defer cancel()
			// If this is lost, the workflow goes on after one more silence.
			_ = c.sdk.SignalWorkflow(ctx, step.WorkflowExecution.ID, step.WorkflowExecution.RunID, releasedSignal, nil)
		}
	}
}
