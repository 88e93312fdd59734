package app

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
)

// answers says, for each waiting task whose request has left the inbox, what became of it.
func (a *App) answers(ctx context.Context, s task.State) (map[string]approval.Status, error) {
	store, err := a.approvalStore(ctx)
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

// loadWorkflow reads a workflow for a person, with what has become of the approvals that it stopped for.
func (a *App) loadWorkflow(ctx context.Context, id string) (task.State, error) {
	s, err := a.engine.LoadWorkflow(ctx, id)
	if err != nil {
		return s, err
	}
	answers, err := a.answers(ctx, s)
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
		p.Last.Fault = fault.New(fault.ApprovalRequired, "the approval of task %s %s; going on %s", p.ID, answerWords(answer), then).
			Then("landrail task resume %s", s.ID)
		if !told {
			s.Fault, told = p.Last.Fault, true
		}
	}
	return s, err
}
