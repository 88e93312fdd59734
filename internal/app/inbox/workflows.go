package inbox

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
)

// StoppedWorkflows are the newest of those that someone interrupted, with the
// choices that go on with each. They are in no inbox, since that person knows.
func (svc *Service) StoppedWorkflows(ctx context.Context, query history.Query) (items []Item, err error) {
	engine, err := svc.OpenEngine(ctx)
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
		s, err := svc.Engine().LoadWorkflow(ctx, w.ID)
		if err != nil {
			return nil, err
		}
		if s.Status == task.Stopped { // unless it was resumed meanwhile
			items = append(items, ofWorkflow(w, s))
		}
	}
	return items, nil
}

// workflowSource has the workflows that wait, among them those whose process died in a task.
type workflowSource struct{ tasks *tasks.Service }

func (workflowSource) Owns(id string) bool { return journal.WorkflowIndex.Has(id) }

func (s workflowSource) Items(ctx context.Context) (items []Item, err error) {
	filter := journal.Filter{Statuses: []string{string(task.Running), string(task.Waiting)}}
	workflows, err := s.tasks.Engine().ListWorkflows(ctx, filter)
	if err != nil {
		return nil, err
	}
	for _, w := range workflows {
		loaded, err := s.tasks.LoadWorkflow(ctx, w.ID)
		if err != nil {
			return nil, err
		}
		if loaded.Status == task.Waiting || loaded.Status == task.Stopped {
			items = append(items, ofWorkflow(w, loaded))
		}
	}
	return items, nil
}

func (s workflowSource) Decide(ctx context.Context, id string, d Decision) (Outcome, error) {
	if d.Options.Detach {
		return Outcome{}, fault.New(fault.Usage, "a workflow cannot be detached").
			ThenDo(fault.VerbDecide.On(id, d.Choice))
	}
	if err := cmp.Or(d.refuseSignoff(), d.refuseLimits(id, "a workflow takes none of a run's limits")); err != nil {
		return Outcome{}, err
	}
	result, err := s.tasks.ResumeTasks(ctx, tasks.ResumeRequest{ID: id, Choice: d.Choice}, d.Watcher)
	return Outcome{Workflow: result}, err
}
