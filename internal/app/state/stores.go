package state

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/run/mail"
	"github.com/landrail/landrail/internal/run/memory"
	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task/approval"
)

// ApprovalStore opens the requests and grants of task approvals.
func (req *Request) ApprovalStore(ctx context.Context) (approval.Store, error) {
	state, err := req.OpenEngine(ctx)
	if err != nil {
		return approval.Store{}, err
	}
	return approval.Store{Journal: state.Journal, Dir: filepath.Join(req.Paths().State, "approvals")}, nil
}

// SchedulesDir is the folder of the schedules. It exists once one has been installed.
func (s *State) SchedulesDir() string { return filepath.Join(s.Paths().State, "schedules") }

// ScheduleStore opens the installed schedules.
func (req *Request) ScheduleStore(ctx context.Context) (schedule.Store, error) {
	state, err := req.OpenEngine(ctx)
	if err != nil {
		return schedule.Store{}, err
	}
	return schedule.Store{Journal: state.Journal, Dir: req.SchedulesDir()}, nil
}

// PeekSchedules lists the schedules without touching a file.
func (s *State) PeekSchedules(ctx context.Context) ([]schedule.Schedule, error) {
	if _, err := os.Lstat(s.SchedulesDir()); errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	j, err := journal.Peek(ctx, s.Paths().State)
	if err != nil {
		return nil, err
	}
	defer j.Close()
	return schedule.Store{Journal: j}.List(ctx)
}

// Mailbox opens the mail of all runs.
func (req *Request) Mailbox(ctx context.Context) (mail.Box, error) {
	state, err := req.OpenEngine(ctx)
	if err != nil {
		return mail.Box{}, err
	}
	return mail.Box{Journal: state.Journal}, nil
}

// MemoryStore opens the facts that are remembered about repositories.
func (req *Request) MemoryStore(ctx context.Context) (memory.Store, error) {
	state, err := req.OpenEngine(ctx)
	if err != nil {
		return memory.Store{}, err
	}
	return memory.Store{Journal: state.Journal}, nil
}

// RunEvidence is the file of a landing's evidence. It cannot be an execution's, whose id begins with a letter.
func (s *State) RunEvidence(id string) string {
	return filepath.Join(s.Paths().State, "evidence", id+".json")
}

var executionID = lazyregexp.New(`^[A-Za-z][A-Za-z0-9._-]{0,200}$`)

// ExecutionEvidence is the file of a task execution's evidence.
func (s *State) ExecutionEvidence(id string) (string, error) {
	if !executionID().MatchString(id) {
		return "", fault.New(fault.InvalidInput, "%q is not the id of an execution", id).Then("landrail audit")
	}
	return filepath.Join(s.Paths().State, "evidence", id+".json"), nil
}
