package state

import (
	"context"

	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// StepDeps opens a run's repository and agents, and returns what any performer of its steps needs.
func (req *Request) StepDeps(ctx context.Context, terms run.Terms) (step.Deps, *AgentSet, error) {
	agents, err := req.CurrentAgents(terms)
	if err != nil {
		return step.Deps{}, nil, err
	}
	opened, err := req.Workspace(ctx, terms)
	if err != nil {
		return step.Deps{}, nil, err
	}
	return agents.Deps(opened), agents, nil
}

// Deps returns what a performer needs to call these agents in a repository.
func (b *AgentSet) Deps(in *workspace.Repo) step.Deps {
	return step.Deps{
		Env:      b.env,
		Paths:    b.paths,
		Repo:     in,
		Sandbox:  b.Sandbox,
		Agents:   b.Runner,
		Secrets:  b.Secrets,
		Redactor: b.Redactor,
		Vault:    b.Vault,
	}
}
