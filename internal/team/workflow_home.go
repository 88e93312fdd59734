package team

import (
	"context"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/team/remote"
)

// A WorkflowOwner is the person's end of a workflow that this process holds.
type WorkflowOwner struct {
	engine.Workflow
	Engine *engine.Engine
	Remote *remote.Remote
}

// Read fetches the workflow's chain.
func (h WorkflowOwner) Read(ctx context.Context) (*remote.Chain, error) {
	return h.Remote.Read(ctx, remote.Runs, h.State().Terms.Team)
}

// Send is Home.Send for a workflow. The answers replace those that were sent before.
func (h WorkflowOwner) Send(
	ctx context.Context,
	chain *remote.Chain,
	order Order,
	answers approval.Answers,
	more ...task.Event,
) error {
	events, err := unshared(ctx, h.Held, more)
	if err != nil || len(events) == 0 {
		return err
	}
	entry, err := workflowEntry(chain, order, events...)
	if err != nil {
		return err
	}
	entry.Events, err = unsent(ctx, h.Engine, h.State().ID, chain, entry.Events)
	if err != nil {
		return err
	}
	if err := attach(&entry, answerFile, answers); err != nil {
		return err
	}
	if err := h.Remote.Append(ctx, chain, entry); err != nil {
		return err
	}
	return h.Share(ctx, chain.Tip(), more...)
}

// Receive records what workers have added to the chain, for as long as the workflow is away. Before
// the end of an attempt is recorded, hear is given it with its report, and may reword it. It may be given one twice.
func (h WorkflowOwner) Receive(
	ctx context.Context,
	chain *remote.Chain,
	hear func(*task.Ended, Report) error,
	watch engine.Watcher[task.State, task.Event],
) error {
	points, err := unmarked(ctx, h.Engine, h.State().ID, chain)
	if err != nil {
		return err
	}
	return takeIn(
		ctx,
		h.Held,
		points,
		watch,
		func(point remote.Checkpoint) ([]task.Event, error) { return h.localise(ctx, point, hear) },
	)
}

// localise has a checkpoint's faults name the workflow by its number.
func (h WorkflowOwner) localise(
	ctx context.Context,
	point remote.Checkpoint,
	hear func(*task.Ended, Report) error,
) ([]task.Event, error) {
	events, err := Decode(task.Kinds.Decode, point.Events)
	if err != nil {
		return nil, err
	}
	report, err := readFile[Report](ctx, h.Remote, reportFile, point)
	if err != nil {
		return nil, err
	}
	state := h.State()
	reword := func(why *fault.Error) {
		if why != nil {
			why.Message, why.Next = strings.ReplaceAll(
				why.Message,
				state.Terms.Team,
				state.ID,
			), strings.ReplaceAll(
				why.Next,
				state.Terms.Team,
				state.ID,
			)
		}
	}
	for i, event := range events {
		if task.Admit(state, event) != nil || !task.ByWorker(state, event) {
			return events[:i+1], nil // for the engine to refuse
		}
		switch e := event.(type) {
		case task.Halted:
			reword(e.Fault)
		case task.Ended:
			reword(e.Fault)
			if err := hear(&e, report); err != nil {
				return nil, err
			}
			events[i], report = e, Report{}
		}
		state = task.Apply(state, events[i])
	}
	return events, nil
}
