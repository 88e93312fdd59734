package tasks

import (
	"context"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
)

// TaskStatus reports a workflow from the journal. An empty id means the latest.
func (svc *Service) TaskStatus(ctx context.Context, id string) (*WorkflowReport, error) {
	if _, err := svc.OpenEngine(ctx); err != nil {
		return nil, err
	}
	svc.Refresh(ctx)
	if id == "" {
		latest, err := svc.ListTasks(ctx, 1)
		if err != nil {
			return nil, err
		} else if len(latest) == 0 {
			return nil, fault.New(fault.RunNotFound, "no task has run yet").Then("landrail task exec MANIFEST TASK")
		}
		id = latest[0].ID
	}
	s, err := svc.Engine().LoadWorkflow(ctx, id)
	if err != nil {
		return nil, err
	}
	executor := svc.executor(s.Terms)
	wait := executor.Wait(ctx, s) // it may bring the journal further on, so the workflow is read again
	if s, err = svc.LoadWorkflow(ctx, id); err != nil {
		return nil, err
	}
	result := workflowReport(s, nil)
	result.Team = history.ReportPlacement(executor.Placement(ctx, s))
	result.Waits = history.ReportWait(wait)
	return result, nil
}

// ListTasks returns the newest workflows.
func (svc *Service) ListTasks(ctx context.Context, limit int) ([]journal.Summary, error) {
	state, err := svc.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	svc.Refresh(ctx)
	return state.ListWorkflows(ctx, journal.Filter{Limit: limit})
}

// Answers says, for each waiting task whose request has left the inbox, what became of it.
func (svc *Service) Answers(ctx context.Context, s task.State) (map[string]approval.Status, error) {
	store, err := svc.ApprovalStore(ctx)
	if err != nil {
		return nil, err
	}
	answers := map[string]approval.Status{}
	for _, p := range s.Tasks {
		if p.Status != task.Waiting {
			continue
		}
		status, err := store.Standing(ctx, p.Last.Hash)
		if err != nil {
			return nil, err
		} else if status != approval.Requested {
			answers[p.ID] = status
		}
	}
	return answers, nil
}

func answerWords(answer approval.Status) string {
	switch answer {
	case approval.Granted:
		return "was given"
	case approval.Expired:
		return "has expired"
	case approval.Consumed:
		return "was used by another execution"
	}
	return "was " + string(answer)
}

// LoadWorkflow reads a workflow for a person, with what has become of the approvals that it stopped for.
func (svc *Service) LoadWorkflow(ctx context.Context, id string) (task.State, error) {
	s, err := svc.Engine().LoadWorkflow(ctx, id)
	if err != nil {
		return s, err
	}
	answers, err := svc.Answers(ctx, s)
	told := s.Status != task.Waiting || s.Doubt() != nil
	for i := range s.Tasks {
		p := &s.Tasks[i]
		answer, answered := answers[p.ID]
		if !answered {
			continue
		}
		then := "asks anew"
		switch answer {
		case approval.Granted:
			then = "runs it"
		case approval.Denied:
			then = "fails it"
		}
		p.Reason = "its approval " + answerWords(answer)
		p.Last.Fault = fault.New(fault.ApprovalRequired,
			"the approval of task %s %s; going on %s", p.ID, answerWords(answer), then).
			Then("landrail task resume %s", s.ID)
		if !told {
			s.Fault, told = p.Last.Fault, true
		}
	}
	return s, err
}
