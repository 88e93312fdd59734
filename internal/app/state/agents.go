package state

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/pack"
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/store/vault"
)

// An AgentSet is the user's agents as they are now, with what it takes to call them.
type AgentSet struct {
	Profiles []agent.Profile
	Sandbox  sandbox.Backend
	Runner   *runner.Runner
	// Vault gives the vault as it was at the start, so that the end of an unlock breaks no run.
	Vault func() (*vault.Vault, error)
	// Secrets may be in no candidate.
	Secrets *redact.Redactor
	// Redactor knows the secrets, and whatever else output must not show.
	Redactor *redact.Redactor

	env   proc.Env
	paths config.Paths
}

// AgentSet sets up the agents for these terms, which may be zero outside a run. It starts and writes nothing.
func (req *Request) AgentSet(user config.User, terms run.Terms) (*AgentSet, error) {
	host := req.Host(terms.Root)
	profiles, err := runner.Profiles(host, user)
	if err != nil {
		return nil, err
	}
	backend, err := sandbox.SelectLimited(cmp.Or(terms.Sandbox, user.Sandbox), sandbox.Limits(user.Limits), host)
	if err != nil {
		return nil, err
	}
	b := &AgentSet{Profiles: profiles, Sandbox: backend, Redactor: redact.New(), env: req.Env(), paths: req.Paths()}
	opened, shut := req.VaultStore().Open()
	b.Vault = func() (*vault.Vault, error) { return opened, shut }
	b.Runner = runner.New(host, backend, req.Paths().State, b.Redactor).WithVault(b.Vault)
	b.Profiles = b.Runner.InheritModels(b.Runner.Route(profiles))
	known := redact.Declared(host, terms.Access.For(terms.Checks...).Env)
	known = append(known, req.VaultSecrets()...)
	known = append(known, redact.Declared(host, user.ForgeTokens())...)
	known = append(known, req.forgeTokens()...)
	known = append(known, PackSecrets(host, terms)...)
	for _, profile := range profiles {
		known = append(known, b.Runner.Secrets(profile)...)
	}
	for _, one := range terms.Roles.Agents {
		known = append(known, b.Runner.Secrets(one.Profile)...)
	}
	b.Secrets = redact.New(known...)
	b.Redactor.Add(known...)
	guessed := redact.Environment(req.Env())
	b.Secrets.AddGuessed(guessed...)
	b.Redactor.AddGuessed(guessed...)
	return b, nil
}

// CurrentAgents sets up the agents that the user's configuration has now.
func (req *Request) CurrentAgents(terms run.Terms) (*AgentSet, error) {
	user, err := req.User()
	if err != nil {
		return nil, err
	}
	return req.AgentSet(user, terms)
}

// UserAgents sets up the agents outside any run. It also returns the repository of the working folder, or "".
func (req *Request) UserAgents() (*AgentSet, string, error) {
	user, err := req.User()
	if err != nil {
		return nil, "", err
	}
	root, _ := workspace.Find(req.Dir())
	agents, err := req.AgentSet(user, run.Terms{Root: root})
	return agents, root, err
}

// PackSecrets are those among the variables that a run's tools were granted.
func PackSecrets(host proc.Env, terms run.Terms) []string {
	if terms.Pack == nil {
		return nil
	}
	return redact.Declared(host, pack.Capabilities(terms.Pack.Granted).Variables())
}

// RefuseSecret keeps a secret that the person typed out of the journal and the prompts.
func (b *AgentSet) RefuseSecret(what, text string) error {
	if b.Secrets.String(text) == text {
		return nil
	}
	for _, variable := range b.env {
		if redact.New(redact.Environment(proc.Env{variable})...).String(text) != text {
			name, _, _ := strings.Cut(variable, "=")
			return fault.New(fault.InvalidInput,
				"%s holds the value of a secret variable, %s, which landrail will not store", what, name).
				Then("run it again with the variable's name in place of its value, or unset it if it is no secret")
		}
	}
	return fault.New(fault.InvalidInput,
		"%s holds the value of a key or of a secret variable, which landrail will not store", what).
		Then("run it again with the variable's name in place of its value")
}

// Profile finds an agent's profile by its name.
func (b *AgentSet) Profile(name string) (agent.Profile, error) {
	var names []string
	for _, profile := range b.Profiles {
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

// Agent describes a profile for a run's terms. The error says why it cannot be called now.
func (b *AgentSet) Agent(profile agent.Profile) (run.Agent, error) {

	payer, err := b.Runner.Ready(profile)
	one := run.Agent{Profile: profile, Payer: payer, Priced: runner.Priced(profile, payer)}
	if err != nil {
		return one, err
	}
	return one, runner.RequireVetted(b.paths.State, profile)
}

// Redactors returns what output must not show, and the secrets among that, outside any run.
func (req *Request) Redactors(user config.User) (output, secrets *redact.Redactor, err error) {
	agents, err := req.AgentSet(user, run.Terms{})
	if err != nil {
		return nil, nil, err
	}
	return agents.Redactor, agents.Secrets, nil
}
