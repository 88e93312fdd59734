package inbox

import (
	"context"
	"fmt"

	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/task/approval"
)

// approvalSource has the tasks that wait for an approval.
type approvalSource struct{ tasks *tasks.Service }

func (approvalSource) Owns(id string) bool { return approval.IsID(id) }

func (s approvalSource) Items(ctx context.Context) (items []Item, err error) {
	store, err := s.tasks.ApprovalStore(ctx)
	if err != nil {
		return nil, err
	}
	requests, err := store.Waiting(ctx)
	for _, r := range requests {
		title := fmt.Sprintf("task %s/%s, %s risk", r.Binding.Workflow, r.Binding.Task, r.Terms.Risk)
		if r.Terms.Scope != "" {
			title += ", for " + r.Terms.Scope
		}
		items = append(items, Item{
			ID:         r.ID,
			Kind:       Approval,
			Repository: r.Binding.Caller,
			Title:      title,
			Message:    r.View.String(),
			Approval:   &r.View,
			Choices:    []string{tasks.ApproveChoice, tasks.DenyChoice},
			Next:       "landrail decide " + r.ID + " approve|deny",
			Since:      r.Since,
		})
	}
	return items, err
}

func (s approvalSource) Decide(ctx context.Context, id string, d Decision) (Outcome, error) {
	if err := d.refuseLimits(id, "an approval takes none of a run's limits"); err != nil {
		return Outcome{}, err
	}
	answered, err := s.tasks.DecideApproval(ctx, id, d.Choice, d.Signoff)
	return Outcome{Approval: &answered}, err
}
