package tasks

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/manifest"
)

// RehearseTick makes the static refusals of the workflow that a tick would start.
func (svc *Service) RehearseTick(ctx context.Context, m *manifest.Manifest, terms task.Terms) (*WorkflowReport, error) {
	runner, err := svc.newRunner(m, terms, Watcher{}, true)
	if err != nil {
		return nil, err
	}
	return dryRunReport(ctx, runner), nil
}

// A Tick asks for the workflow of one firing of a schedule.
type Tick struct {
	Schedule string
	Manifest *manifest.Manifest
	Terms    task.Terms
	// Began is told the workflow's id before any task runs.
	Began func(id string) error
}

// StartTick starts a tick's workflow and works on it until it ends or waits. The engine must be open.
func (svc *Service) StartTick(ctx context.Context, tick Tick, watcher Watcher) error {
	runner, err := svc.newRunner(tick.Manifest, tick.Terms, watcher, false)
	if err != nil {
		return err
	}
	claimed, err := svc.Engine().StartWorkflow(ctx, tick.Schedule, tick.Terms)
	if err != nil {
		return err
	}
	defer claimed.Release() //nolint:errcheck // closing a lock file loses nothing
	if err := tick.Began(claimed.State().ID); err != nil {
		return err
	}
	_, err = svc.drive(ctx, claimed, runner, watcher, false)
	return err
}

// ResumeTick goes on with a tick's workflow. It fails each task whose approval has lapsed, which a
// person's resume would ask for anew. The engine must be open.
func (svc *Service) ResumeTick(ctx context.Context, id string, watcher Watcher) error {
	claimed, err := svc.Engine().ClaimWorkflow(ctx, id)
	if err != nil {
		return err
	}
	defer claimed.Release() //nolint:errcheck // closing a lock file loses nothing
	s := claimed.State()
	if s.Status.Over() || s.Doubt() != nil {
		return nil // a person was quicker
	}
	runner, err := svc.reopen(ctx, s, ResumeRequest{}, watcher)
	if err != nil {
		return err
	}
	answers, err := svc.Answers(ctx, s)
	if err != nil {
		return err
	}
	for name, answer := range answers {
		if answer == approval.Expired || answer == approval.Revoked {
			why := fault.New(fault.ApprovalDenied, "the approval of task %s %s", name, answerWords(answer))
			runner.Fail(name, why.Then("landrail task approvals"))
		}
	}
	if err := claimed.Record(ctx, task.Resumed{}); err != nil {
		return err
	}
	_, err = svc.drive(ctx, claimed, runner, watcher, false)
	return err
}
