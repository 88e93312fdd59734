// Package tasks reads manifests, runs their workflows, and keeps their approvals.
package tasks

import (
	"context"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
)

// A Service works with manifests and their workflows for one request.
type Service struct {
	*state.Request
	Site      *execute.Site
	Runs      *runs.Service
	Executors Executors
	Approvals SharedApprovals
	// Refresh brings the journal up to date with the workflows that go on elsewhere. The engine must be open.
	Refresh func(context.Context)
	// InFolder returns the same request's Service for another working folder.
	InFolder func(dir string) *Service
}

// Executors decides where workflows are worked on.
type Executors interface {
	// Assign chooses the executor of a new workflow, and notes it in the terms.
	// It refuses what that executor cannot do, and starts and writes nothing.
	Assign(terms *task.Terms, m *manifest.Manifest) error
	// For returns the executor that the terms were assigned. It needs m only for a workflow that it has not had yet,
	// and tells heard, which may be nil, of each attempt that it did not have the job's performer make.
	For(terms task.Terms, m *manifest.Manifest, heard func(*execute.Execution)) Executor
}

// An Executor is an engine.Executor with what only workflows need.
type Executor interface {
	engine.Executor[task.State, task.Event, task.Step]
	// Manifest returns the executor's own copy of a workflow's manifest, or nil if it has none.
	Manifest(ctx context.Context, s task.State) (*manifest.Manifest, error)
}

// Local is the Executor that works on a workflow in the process that holds it.
type Local struct {
	engine.Local[task.State, task.Event, task.Step]
}

// Manifest returns nil: a manifest may hold secrets, so no copy is kept.
func (Local) Manifest(context.Context, task.State) (*manifest.Manifest, error) { return nil, nil }

// SharedApprovals deals with the approvals that other machines spend. Its methods do nothing for any other approval.
type SharedApprovals interface {
	// Approver returns who must sign a request, so that those who spend the grant accept it.
	Approver(request approval.Approval, by approval.Approver) (approval.Approver, error)
	// Withdraw keeps a grant from being spent elsewhere.
	Withdraw(ctx context.Context, grant approval.Approval) error
	// Waiting lists the scheduled workflows that must be resumed now that the request is answered.
	Waiting(ctx context.Context, answered approval.Approval) ([]string, error)
}
