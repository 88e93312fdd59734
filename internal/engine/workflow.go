package engine

import (
	"context"
	"errors"
	"os"

	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
)

var workflows = &decider[task.State, task.Event, task.Step]{
	index:       journal.WorkflowIndex,
	listCommand: "landrail task list",
	apply:       task.Apply,
	admit:       task.Admit,
	next:        task.Next,
	encode:      task.Kinds.Encode,
	decode:      task.Kinds.Decode,
	halt:        task.Halt,
	begin:       func(step task.Step) task.Event { return task.Began{Step: step} },
	stepOf: func(event task.Event) (task.Step, bool) {
		began, is := event.(task.Began)
		return began.Step, is
	},
	stand: func(s task.State) standing { return standing{id: s.ID, status: string(s.Status), fault: s.Fault} },

	byWorker: task.ByWorker,
}

// A Workflow is a run of a manifest's tasks, held by this process until Release.
type Workflow struct {
	*Held[task.State, task.Event, task.Step]
}

// StartWorkflow records a new workflow and holds it.
func (e *Engine) StartWorkflow(ctx context.Context, title string, terms task.Terms) (Workflow, error) {
	summary := journal.Summary{Kind: string(terms.Mode), Root: terms.Dir, Title: title}
	held, err := workflows.start(
		ctx,
		e,
		summary,
		func(id string) task.Event { return task.Started{ID: id, Terms: terms} },
	)
	return Workflow{Held: held}, err
}

// ClaimWorkflow holds a workflow, or refuses because another process does. If
// its last holder died, it records that.
func (e *Engine) ClaimWorkflow(ctx context.Context, id string) (Workflow, error) {
	held, err := workflows.claim(ctx, e, id)
	if err == nil && held.AtWork() && !held.marked {
		if err = held.Record(ctx, held.Interruption()); err != nil {
			err = errors.Join(err, held.Release())
		}
	}
	return Workflow{Held: held}, err
}

// LoadWorkflow reads a workflow as it stands, which after a crash is stopped or waiting.
func (e *Engine) LoadWorkflow(ctx context.Context, id string) (task.State, error) {
	return workflows.load(ctx, e, id)
}

// ListWorkflows is List for workflows.
func (e *Engine) ListWorkflows(ctx context.Context, filter journal.Filter) ([]journal.Summary, error) {
	return workflows.list(ctx, e, filter)
}

// Release lets the workflow go. One that is over admits no more events, so it
// needs no lock, and leaves no folder behind.
func (w Workflow) Release() error {
	if w.state.Status.Over() {
		_ = os.RemoveAll(w.engine.Dir(w.state.ID)) // what stays is an empty file
	}
	return w.Held.Release()
}
