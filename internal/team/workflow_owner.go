package team

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/team/remote"
)

// A workflowOwner is the person's end of a workflow that this process holds.
// If it was given no manifest, it reads that from the chain once it needs it.
type workflowOwner struct {
	workflowKind
	job    engine.Job[task.State, task.Event, task.Step]
	remote *remote.Remote
}

// Prepare has nothing to do, since the workers do every step of a workflow.
func (*workflowOwner) Prepare(context.Context) error { return nil }

// Send pushes what was recorded here since the last mark, and then records and pushes more.
// The person's answers to approvals go with it, and replace those that were sent before.
func (w *workflowOwner) Send(ctx context.Context, chain *remote.Chain, more ...task.Event) error {
	claimed := w.job.Held
	store, err := w.client.ApprovalStore(ctx)
	if err != nil {
		return err
	}
	answers, err := store.Answers(ctx, claimed.State().Terms.Workflow)
	if err != nil {
		return err
	}
	events, err := unshared(ctx, claimed, more)
	if err != nil || len(events) == 0 {
		return err
	}
	var order Order
	if w.manifest != nil {
		order.Manifest = string(w.manifest.Canonical)
	}
	entry, err := workflowEntry(chain, order, events...)
	if err != nil {
		return err
	}
	entry.Events, err = unsent(ctx, w.client.Engine(), claimed.State().ID, chain, entry.Events)
	if err != nil {
		return err
	}
	if err := attach(&entry, answerFile, answers); err != nil {
		return err
	}
	if err := w.remote.Append(ctx, chain, entry); err != nil {
		return err
	}
	return claimed.Share(ctx, chain.Tip(), more...)
}

// Pull records what workers have added to the chain, while the workflow is delegated.
func (w *workflowOwner) Pull(ctx context.Context, chain *remote.Chain) error {
	claimed := w.job.Held
	wasDelegated := claimed.Delegated()
	points, err := unmarked(ctx, w.client.Engine(), claimed.State().ID, chain)
	if err != nil {
		return err
	}
	hear := func(ended *task.Ended, report Report) error { return w.hear(ctx, chain, ended, report) }
	err = pullCheckpoints(ctx, claimed, points, w.job.Watch, func(point remote.Checkpoint) ([]task.Event, error) {
		return w.localise(ctx, point, hear)
	})
	if s := claimed.State(); wasDelegated && s.Status == task.Waiting {
		w.client.Announce(ctx, s.ID)
	}
	return err
}

// hear keeps what a worker reported of an attempt, before the attempt's end is recorded, and may reword that end.
// After a crash it may be given the same attempt twice.
func (w *workflowOwner) hear(ctx context.Context, chain *remote.Chain, ended *task.Ended, report Report) error {
	if w.heard != nil {
		w.heard(&execute.Execution{
			OK:          ended.Fault == nil,
			Error:       ended.Fault,
			ExecutionID: ended.Execution,
			Source:      execute.TaskSource{Workflow: w.job.Held.State().Terms.Workflow, Task: ended.Task},
			Evidence:    ended.Evidence,
			Warnings:    report.Warnings,
		})
	}
	return cmp.Or(w.client.keepEvidence(ended.Execution, report.Evidence), w.settle(ctx, chain, ended, report.Approval))
}

// localise decodes a checkpoint's events. A worker knows a workflow only by the
// team's id, so their advice is made again with this machine's number for it.
func (w *workflowOwner) localise(
	ctx context.Context,
	point remote.Checkpoint,
	hear func(*task.Ended, Report) error,
) ([]task.Event, error) {
	events, err := Decode(task.Kinds.Decode, point.Events)
	if err != nil {
		return nil, err
	}
	report, err := readFile[Report](ctx, w.remote, reportFile, point)
	if err != nil {
		return nil, err
	}
	state := w.job.Held.State()
	for i, event := range events {
		if task.Admit(state, event) != nil || !task.ByWorker(state, event) {
			return events[:i+1], nil // for the engine to refuse
		}
		switch e := event.(type) {
		case task.Halted:
			if e.Fault != nil {
				events[i] = task.Halt(state, e.Fault)
			}
		case task.Ended:
			if e.Fault != nil && e.Fault.Next == task.StatusCommand(state.Terms.Team) {
				e.Fault.Next = task.StatusCommand(state.ID)
			}
			if err := hear(&e, report); err != nil {
				return nil, err
			}
			events[i], report = e, Report{}
		}
		state = task.Apply(state, events[i])
	}
	return events, nil
}
