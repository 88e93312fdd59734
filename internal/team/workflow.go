package team

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/team/remote"
)

// The files of a workflow's checkpoints, whose format is the checkpoint's.
const (
	orderFile  = "order.json"
	answerFile = "answers.json"
	reportFile = "report.json"
)

// An Order comes with a workflow's first checkpoint.
type Order struct {
	Manifest string `json:"manifest"`
	// Tick is set if a worker began the workflow, for a schedule.
	Tick *Tick `json:"tick,omitempty"`
}

// A Tick is one firing of a schedule.
type Tick struct {
	Schedule string    `json:"schedule"`
	At       time.Time `json:"at"`
	// Owner is the fingerprint of the key that installed the schedule.
	Owner string `json:"owner"`
}

// A Report comes with the end of an attempt at a task. It holds none of the task's output.
type Report struct {
	Approval approval.Receipt `json:"approval,omitzero"`
	Evidence []byte           `json:"evidence,omitempty"`
	Warnings []string         `json:"warnings,omitempty"`
}

// readFile decodes the latest file of that name among the checkpoints. With none, the value is zero.
func readFile[T any](
	ctx context.Context,
	teamRemote *remote.Remote,
	name string,
	points ...remote.Checkpoint,
) (value T, err error) {
	for _, point := range slices.Backward(points) {
		if digest := point.Files[name]; digest != "" {
			point.Files = map[string]string{name: digest}
			err = teamRemote.Files(ctx, []remote.Checkpoint{point}, func(_ string, content []byte) error {
				if err := json.Unmarshal(content, &value); err != nil {
					return Blame(point, fmt.Errorf("%s: %w", name, err))
				}
				return nil
			})
			break
		}
	}
	return value, err
}

func attach[T any](entry *remote.Entry, name string, value T) (err error) {
	if entry.Files == nil {
		entry.Files = map[string][]byte{}
	}
	entry.Files[name], err = json.Marshal(value)
	return err
}

// IsWorkflow reports whether a chain is that of a manifest's workflow.
func IsWorkflow(chain *remote.Chain) bool {
	return len(chain.Checkpoints) > 0 && chain.Checkpoints[0].Files[orderFile] != ""
}

// OrderOf reads a workflow's order, which is zero if the chain has not begun.
func OrderOf(ctx context.Context, remote *remote.Remote, chain *remote.Chain) (Order, error) {
	return readFile[Order](ctx, remote, orderFile, chain.Checkpoints[:min(1, len(chain.Checkpoints))]...)
}

// workflowEntry is what a person's events add to a workflow's chain. The order goes only with the first.
func workflowEntry(chain *remote.Chain, order Order, events ...task.Event) (entry remote.Entry, err error) {
	for i, event := range events {
		if started, is := event.(task.Started); is { // its number and its paths mean nothing elsewhere
			started.ID = chain.ID
			started.Terms.Source = ""
			started.Terms.Dir = ""
			events[i] = started
		}
	}
	entry.Events, err = Encode(task.Kinds.Encode, events...)
	if err == nil && len(chain.Checkpoints) == 0 {
		err = attach(&entry, orderFile, order)
	}
	return entry, err
}

// A WorkflowSession is a worker's hold on a workflow, for one step.
type WorkflowSession struct {
	engine.Replica[task.State, task.Event, task.Step]
	Order Order
	// Answers are those that the person last sent.
	Answers approval.Answers
	// Report, unless nil, goes with the next save.
	Report *Report

	remote *remote.Remote
	chain  *remote.Chain
}

// NewWorkflowSession folds a workflow's chain.
func NewWorkflowSession(
	ctx context.Context,
	teamRemote *remote.Remote,
	chain *remote.Chain,
) (v *WorkflowSession, err error) {
	v = &WorkflowSession{remote: teamRemote, chain: chain}
	v.Replica = engine.ReplicaOfWorkflow(v)
	v.Order, err = OrderOf(ctx, teamRemote, chain)
	if err != nil {
		return nil, err
	}
	owner := chain.Checkpoints[0].Signer.Fingerprint
	if v.Order.Tick != nil {
		owner = v.Order.Tick.Owner
	}
	if err := foldFor(owner, v.Replica, chain); err != nil {
		return nil, err
	}
	owners := slices.DeleteFunc(
		slices.Clone(chain.Checkpoints),
		func(point remote.Checkpoint) bool { return point.Signer.Fingerprint != owner },
	)
	v.Answers, err = readFile[approval.Answers](ctx, teamRemote, answerFile, owners...)
	return v, err
}

// EndLostStep records that the worker which began the pending step, if there is one, never ended it.
func (v *WorkflowSession) EndLostStep(ctx context.Context) error {
	switch lost := v.State().Pending; {
	case lost == nil:
		return nil
	case !lost.Until.IsZero(): // a worker begins a wait only once it is over
		return v.Record(ctx, task.Waited{})
	default:
		why := fault.New(fault.Interrupted, "the worker that ran task %s fell silent", lost.Task)
		return v.Record(
			ctx,
			task.Ended{Task: lost.Task, Status: task.Unknown, At: time.Now(), Launched: true, Fault: why},
		)
	}
}

// Save implements engine.Store.
func (v *WorkflowSession) Save(ctx context.Context, _ task.State, events []task.Event) (err error) {
	var entry remote.Entry
	entry.Events, err = Encode(task.Kinds.Encode, events...)
	if err == nil && v.Report != nil {
		err = attach(&entry, reportFile, v.Report)
	}
	if err != nil {
		return err
	}
	_, intent := events[len(events)-1].(task.Began)
	return Save(ctx, v.remote, v.chain, entry, intent)
}
