package runs

import (
	"context"
	"io"

	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// WorkerPerformer sets up this machine's own agents, keys and sandbox for one step of a teammate's run, with
// its files in logs. It adds to the terms those of the wanted agents that this machine has. The caller
// closes the performer, and then the lock that keeps gc out of the repository.
func (svc *Service) WorkerPerformer(
	ctx context.Context,
	user config.User,
	terms *run.Terms,
	wanted []run.Agent,
	logs string,
) (*step.Performer, io.Closer, error) {
	agents, err := svc.AgentSet(user, *terms)
	if err != nil {
		return nil, nil, err
	}
	for _, theirs := range wanted {
		profile, err := agents.Profile(theirs.Profile.Name)
		if err == nil && profile.Vendor == theirs.Profile.Vendor {
			own, _ := agents.Agent(profile) // each dispatch refuses one that is not ready
			terms.Roles.Agents = append(terms.Roles.Agents, own)
		}
	}
	if err := svc.requireChromium(terms.Root, terms.Checks); err != nil {
		return nil, nil, err
	}
	received, err := workspace.OpenReceived(ctx, svc.Host(terms.Root), terms.Root, svc.Paths().State)
	if err != nil {
		return nil, nil, err
	}
	lock, err := received.Use(ctx)
	if err != nil {
		return nil, nil, err
	}
	deps := agents.Deps(received)
	deps.Logs = logs
	deps.NoCheckout = true
	deps.Operator = step.WorkerOperator{}
	deps.Activity = func(string) {}
	return step.New(deps), lock, nil
}
