package app

import (
	"context"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
)

// TaskStatus reports a workflow from the journal. An empty id means the latest.
func (a *App) TaskStatus(ctx context.Context, id string) (*WorkflowReport, error) {
	if _, err := a.state(ctx); err != nil {
		return nil, err
	}
	a.catchUpWorkflows(ctx)
	if id == "" {
		latest, err := a.ListTasks(ctx, 1)
		if err != nil {
			return nil, err
		} else if len(latest) == 0 {
			return nil, fault.New(fault.RunNotFound, "no task has run yet").Then("landrail task exec MANIFEST TASK")
		}
		id = latest[0].ID
	}
	s, err := a.loadWorkflow(ctx, id)
	wait := a.workflowWait(ctx, s)
	if wait != nil &&
		wait.For == report.WaitResume { // Temporal also forgets one that has just halted, and has yet to hear of one that is being sent
		delete(a.looks, id)
		a.catchUpWorkflows(ctx)
		if s, err = a.loadWorkflow(ctx, id); s.Status != task.Running || a.engine.Held(id) {
			wait = nil
		}
	}
	report := a.withTeamTasks(ctx, s, workflowReport(s, nil))
	report.Waits = wait
	return report, err
}

// ListTasks returns the newest workflows.
func (a *App) ListTasks(ctx context.Context, limit int) ([]journal.Summary, error) {
	state, err := a.state(ctx)
	if err != nil {
		return nil, err
	}
	a.catchUpWorkflows(ctx)
	return state.ListWorkflows(ctx, journal.Filter{Limit: limit})
}

// waitingWorkflows are the inbox's, among them those whose process died in a task.
func (a *App) waitingWorkflows(ctx context.Context) (items []inbox.Item, err error) {
	workflows, err := a.engine.ListWorkflows(
		ctx,
		journal.Filter{Statuses: []string{string(task.Running), string(task.Waiting)}},
	)
	if err != nil {
		return nil, err
	}
	for _, w := range workflows {
		s, err := a.loadWorkflow(ctx, w.ID)
		if err != nil {
			return nil, err
		}
		if s.Status == task.Waiting || s.Status == task.Stopped {
			items = append(items, inbox.OfWorkflow(w, s))
		}
	}
	return items, nil
}

// StoppedWorkflows are the newest of those that someone interrupted, with the
// choices that go on with each. They are in no inbox, since that person knows.
func (a *App) StoppedWorkflows(ctx context.Context, query HistoryQuery) (items []inbox.Item, err error) {
	engine, err := a.state(ctx)
	if err != nil || query.Archived {
		return nil, err
	}
	workflows, err := engine.ListWorkflows(
		ctx,
		journal.Filter{Statuses: []string{string(task.Stopped)}, Limit: query.Limit},
	)
	if err != nil {
		return nil, err
	}
	for _, w := range workflows {
		text := strings.ToLower(strings.Join([]string{w.ID, w.Title, w.Status}, " "))
		if slices.ContainsFunc(
			strings.Fields(strings.ToLower(query.Search)),
			func(word string) bool { return !strings.Contains(text, word) },
		) {
			continue
		}
		s, err := a.engine.LoadWorkflow(ctx, w.ID)
		if err != nil {
			return nil, err
		}
		if s.Status == task.Stopped { // unless it was resumed meanwhile
			items = append(items, inbox.OfWorkflow(w, s))
		}
	}
	return items, nil
}
