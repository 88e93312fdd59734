package app

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/store/vault"
)

// A agentSet is the user's agents as they are now, with what it takes to call them.
type agentSet struct {
	env      proc.Env
	paths    config.Paths
	profiles []agent.Profile
	sandbox  sandbox.Backend
	runner   *agent.Runner
	vault    func() (*vault.Vault, error) // as it was at the start, so that an unlock's end breaks no run
	secrets  *redact.Redactor             // may be in no candidate
	redactor *redact.Redactor             // the secrets, and whatever else output must not show
	forTeam  bool                         // workers make the calls, with agents of the same names
}

// agentSet sets up for these terms, which may be zero outside a run. It is static.
func (a *App) agentSet(user config.User, terms run.Terms) (*agentSet, error) {
	host := a.host(terms.Root)
	profiles, err := agent.Profiles(host, user)
	if err != nil {
		return nil, err
	}
	backend, err := sandbox.Select(cmp.Or(terms.Sandbox, user.Sandbox), host)
	if err != nil {
		return nil, err
	}
	b := &agentSet{
		env:      a.env,
		paths:    a.paths,
		profiles: profiles,
		sandbox:  backend,
		redactor: redact.New(),
		forTeam:  terms.Team != "",
	}
	opened, shut := a.vault().Open()
	b.vault = func() (*vault.Vault, error) { return opened, shut }
	b.runner = agent.NewRunner(host, backend, a.paths.State, b.redactor).WithVault(b.vault)
	b.profiles = b.runner.Route(profiles)
	known := redact.Declared(host, terms.Access.For(terms.Checks...).Env)
	known = append(known, a.vaultSecrets()...)
	known = append(known, packSecrets(host, terms)...)
	for _, profile := range profiles {
		known = append(known, b.runner.Secrets(profile)...)
	}
	for _, member := range terms.Roles.Agents {
		known = append(known, b.runner.Secrets(member.Profile)...)
	}
	b.secrets = redact.New(known...)
	b.redactor.Add(known...)
	guessed := a.environmentSecrets()
	b.secrets.AddGuessed(guessed...)
	b.redactor.AddGuessed(guessed...)
	return b, nil
}

// refuseSecret keeps a secret that the person typed out of the journal and the prompts.
func (b *agentSet) refuseSecret(what, text string) error {
	if b.secrets.String(text) == text {
		return nil
	}
	for _, variable := range b.env {
		if redact.New(redact.Environment(proc.Env{variable})...).String(text) != text {
			name, _, _ := strings.Cut(variable, "=")
			return fault.New(fault.InvalidInput, "%s holds the value of a secret variable, %s, which landrail will not store", what, name).
				Then("run it again with the variable's name in place of its value, or unset it if it is no secret")
		}
	}
	return fault.New(fault.InvalidInput, "%s holds the value of a key or of a secret variable, which landrail will not store", what).
		Then("run it again with the variable's name in place of its value")
}

func (b *agentSet) profile(name string) (agent.Profile, error) {
	var names []string
	for _, profile := range b.profiles {
		if profile.Name == name {
			return profile, nil
		}
		names = append(names, profile.Name)
	}
	return agent.Profile{}, fault.New(
		fault.AgentMissing,
		"no agent named %q is on PATH or in %s (known: %s)",
		name,
		filepath.Join(b.paths.Config, "config.yaml"),
		cmp.Or(strings.Join(names, ", "), "none"),
	).Then("landrail agents list")
}

// member describes a profile for a run's terms. The error says why it cannot be called now.
func (b *agentSet) member(profile agent.Profile) (run.Agent, error) {
	if b.forTeam {
		return run.Agent{Profile: profile, Payer: payerWorker}, nil
	}
	payer, err := b.runner.Ready(profile)
	member := run.Agent{Profile: profile, Payer: payer, Priced: profile.Priced(payer)}
	if err != nil {
		return member, err
	}
	return member, agent.RequireVetted(b.paths.State, profile)
}

func (a *App) performer(ctx context.Context, terms run.Terms) (*step.Performer, *agentSet, error) {
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return nil, nil, err
	}
	agentSet, err := a.agentSet(user, terms)
	if err != nil {
		return nil, nil, err
	}
	repo, err := a.workspace(ctx, terms)
	if err != nil {
		return nil, nil, err
	}
	return agentSet.performer(a.env, repo), agentSet, nil
}

func (b *agentSet) performer(env proc.Env, repo *workspace.Repo) *step.Performer {
	return &step.Performer{
		Env: env, Paths: b.paths, Repo: repo, Sandbox: b.sandbox,
		Agents: b.runner, Secrets: b.secrets, Redactor: b.redactor, Vault: b.vault,
	}
}
