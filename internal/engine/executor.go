package engine

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
)

// A Job is a held run or workflow, as it is given to an Executor.
type Job[S, E, T any] struct {
	Held *Held[S, E, T]
	// Performer does the steps that are done in this process.
	Performer Performer[S, E, T]
	Watch     Watcher[S, E]
	// Note, which may be nil, is told why no step arrives.
	Note func(line string)
	// Detach asks an executor that Detaches not to wait for the work.
	Detach bool
}

// An Executor has the steps of one kind of work done, in this process or elsewhere.
type Executor[S, E, T any] interface {
	Observer[S]

	// Drive has the job worked on until it halts. When ctx ends, it stops the work and keeps what was saved.
	// The error is for an outcome that could not be recorded; every other one is in the job's state.
	Drive(ctx context.Context, job Job[S, E, T]) error
	// Stop ends any work on the job that goes on outside this process.
	Stop(ctx context.Context, job Job[S, E, T]) error
	// Sync records whatever was done on the job outside this process.
	Sync(ctx context.Context, job Job[S, E, T]) error
	// Busy returns the refusal of a change while others work on the job, or nil.
	Busy(held *Held[S, E, T]) *fault.Error

	// Detaches reports whether the work goes on with no process to hold it.
	Detaches() bool
	// Preflight makes a check of this machine, unless that says nothing about where the work will be done.
	Preflight(check func() error) (checked bool, err error)
}

// An Observer tells a reader, who does not hold the work, how far an Executor has come.
type Observer[S any] interface {
	// Refresh brings the journal up to date, and reports whether the state should be read again.
	// It never fails: Placement tells what it could not do.
	Refresh(ctx context.Context, state S) bool
	// Placement says where the work is done, or returns nil for this machine.
	Placement(ctx context.Context, state S) *Placement
	// Wait says what keeps the next step from beginning, or returns nil.
	Wait(ctx context.Context, state S) *Wait
}

// A Placement describes work that is done on other machines.
type Placement struct {
	// ID is what they call it.
	ID      string
	Workers []string
	// Stale says why they may be further on than the journal, or is nil.
	Stale *fault.Error
}

// A Wait is what keeps an executor from the next step.
type Wait struct {
	For     WaitKind
	Message string
	// Next is the command that would end the wait, or "".
	Next string
}

// WaitKind names a Wait for scripts.
type WaitKind string

// Work waits for a worker to take it, or for the person to resume it.
const (
	WaitWorker WaitKind = "worker"
	WaitResume WaitKind = "resume"
)

// Local is the Executor that does every step in the process that holds the work.
type Local[S, E, T any] struct{}

// Drive implements Executor.
func (Local[S, E, T]) Drive(ctx context.Context, job Job[S, E, T]) error {
	return job.Held.Drive(ctx, job.Performer, job.Watch)
}

// Stop has nothing to do, since no one else works on what this process holds.
func (Local[S, E, T]) Stop(context.Context, Job[S, E, T]) error { return nil }

// Sync has nothing to do, since the journal has every event.
func (Local[S, E, T]) Sync(context.Context, Job[S, E, T]) error { return nil }

// Busy implements Executor.
func (Local[S, E, T]) Busy(*Held[S, E, T]) *fault.Error { return nil }

// Detaches implements Executor.
func (Local[S, E, T]) Detaches() bool { return false }

// Preflight implements Executor.
func (Local[S, E, T]) Preflight(check func() error) (bool, error) { return true, check() }

// Refresh implements Observer.
func (Local[S, E, T]) Refresh(context.Context, S) bool { return false }

// Placement implements Observer.
func (Local[S, E, T]) Placement(context.Context, S) *Placement { return nil }

// Wait implements Observer.
func (Local[S, E, T]) Wait(context.Context, S) *Wait { return nil }
