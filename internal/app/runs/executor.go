package runs

import (
	"context"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/run"
)

// Executors decides where runs are worked on.
type Executors interface {
	// Assign chooses the executor of a new run, and notes it in the terms. pack names the run's pack, or is "".
	// It refuses what that executor cannot do, and starts and writes nothing.
	Assign(terms *run.Terms, user config.User, pack string) (notices []string, err error)
	// AdmitRace refuses a race if the user's executor cannot hold one.
	AdmitRace(user config.User) error
	// For returns the executor that the terms were assigned.
	For(terms run.Terms) Executor
}

// An Executor is an engine.Executor with what only coding runs need.
type Executor interface {
	engine.Executor[run.State, run.Event, run.Step]
	// Admit refuses terms that the executor could not serve, such as a base that it cannot check out.
	Admit(ctx context.Context, terms run.Terms) error
	// Enlist describes an agent for a run's terms. ready does so for a call from this machine.
	Enlist(profile agent.Profile, ready func(agent.Profile) (run.Agent, error)) (run.Agent, error)
	// AdmitMail refuses mail that no agent of the run would read.
	AdmitMail(id string) error
	// Settle saves the edits that a killed process left behind, and records that the run is stopped.
	Settle(ctx context.Context, job engine.Job[run.State, run.Event, run.Step]) error
}

// Local is the Executor that works on a run in the process that holds it.
type Local struct {
	engine.Local[run.State, run.Event, run.Step]
}

// Admit refuses nothing, since the run's repository is here.
func (Local) Admit(context.Context, run.Terms) error { return nil }

// Enlist implements Executor.
func (Local) Enlist(profile agent.Profile, ready func(agent.Profile) (run.Agent, error)) (run.Agent, error) {
	return ready(profile)
}

// AdmitMail refuses nothing, since the agents read this machine's mailbox.
func (Local) AdmitMail(string) error { return nil }

// Settle implements Executor.
func (Local) Settle(ctx context.Context, job engine.Job[run.State, run.Event, run.Step]) error {
	return (&engine.Run{Held: job.Held}).Settle(ctx, job.Performer)
}
