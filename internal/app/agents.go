package app

import (
	"context"
	"io"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
	"github.com/landrail/landrail/internal/sandbox"
)

// AgentInfo is an agent and whether it can be called.
type AgentInfo struct {
	Name    string      `json:"name"`
	Adapter string      `json:"adapter"`
	Vendor  string      `json:"vendor"`
	Command []string    `json:"command"`
	Model   string      `json:"model,omitempty"`
	Payer   agent.Payer `json:"payer,omitempty"`
	// Address is where its requests go, if not to the vendor's own servers.
	Address string `json:"address,omitempty"`
	Vetted  bool   `json:"vetted"`
	// Problem is what stands between the agent and a run.
	Problem *fault.Error `json:"problem,omitempty"`
	// CanLogIn means that a subscription login would mend the problem.
	CanLogIn bool `json:"-"`
}

// Agents lists the configured agents and those found on PATH.
func (a *App) Agents() ([]AgentInfo, error) {
	agentSet, _, err := a.userBench()
	if err != nil {
		return nil, err
	}
	infos := []AgentInfo{}
	for _, profile := range agentSet.profiles {
		member, problem := agentSet.member(profile)
		info := AgentInfo{
			Name: profile.Name, Adapter: profile.Adapter, Vendor: profile.Vendor,
			Command: profile.Command, Model: profile.Model, Payer: member.Payer, Address: profile.Address(member.Payer),
		}
		info.Vetted, err = agent.Vetted(a.paths.State, profile)
		if err != nil {
			return nil, err
		}
		if problem != nil {
			info.Problem = fault.From(problem)
			info.CanLogIn = info.Problem.Code == fault.AuthMissing && profile.KeyEnv == "" && profile.Auth != "key"
		}
		infos = append(infos, info)
	}
	return infos, nil
}

// RequireAgent refuses a name that is neither configured nor on PATH.
func (a *App) RequireAgent(name string) error {
	agentSet, _, err := a.userBench()
	if err == nil {
		_, err = agentSet.profile(name)
	}
	return err
}

// AgentsFor lists the agents that the request's run would choose from.
func (a *App) AgentsFor(request RunRequest) ([]AgentInfo, error) {
	infos, err := a.Agents()
	if err != nil {
		return nil, err
	}
	user, err := config.LoadUser(a.paths)
	if err == nil {
		_, err = request.takeNamed(user)
	}
	wished := request.wishes(user.Roles)
	if slices.ContainsFunc(
		request.essentialRoles(),
		func(role agent.Role) bool { return len(*wished.For(role)) == 0 },
	) {
		return infos, err
	}
	wanted := slices.Concat(wished.Planners, wished.Advisors, wished.Implementers, wished.Reviewers)
	return slices.DeleteFunc(infos, func(info AgentInfo) bool { return !slices.Contains(wanted, info.Name) }), err
}

// A Probe is one test call of an agent, to be shown to the person.
type Probe struct {
	Agent      string      `json:"agent"`
	Command    []string    `json:"command"`
	Payer      agent.Payer `json:"payer"`
	Address    string      `json:"address,omitempty"`
	Passed     bool        `json:"passed"`
	Version    string      `json:"version,omitempty"`
	Transcript string      `json:"transcript"`

	profile agent.Profile
	result  agent.ProbeResult
}

// Failure says why the probe did not pass, or returns nil.
func (p Probe) Failure() *fault.Error {
	switch failure := p.result.Outcome.Failure; {
	case p.Passed:
		return nil
	case failure == nil:
		return fault.New(fault.AgentFailed, "%s answered the probe without the word \"ready\"", p.Agent).
			Then("landrail agents probe %s", p.Agent)
	case failure.Class == agent.Auth && p.Payer == agent.PayerLogin:
		return fault.New(fault.AgentFailed, "%s failed its probe: %s", p.Agent, failure.Message).
			Then("landrail agents login %s", p.Agent)
	default:
		return fault.New(fault.AgentFailed, "%s failed its probe: %s", p.Agent, failure.Message).
			Then("landrail agents probe %s", p.Agent)
	}
}

// Probe makes one small call of an agent, in a sandbox with no repository. It never vets.
func (a *App) Probe(ctx context.Context, name string) (Probe, error) {
	runner, profile, place, err := a.alone(ctx, name)
	if err != nil {
		return Probe{}, err
	}
	payer, err := runner.Ready(profile)
	if err != nil {
		return Probe{}, err
	}
	result, err := runner.Probe(ctx, profile, place)
	return Probe{
		Agent: name, Command: profile.Command, Payer: payer, Address: profile.Address(payer),
		Passed: result.Passed, Version: result.Version, Transcript: result.Transcript, profile: profile, result: result,
	}, err
}

// Vet records that the person, having seen the probe, allows that profile to be dispatched.
func (a *App) Vet(ctx context.Context, probe Probe) error {
	type vetted struct {
		Name    string `json:"name"`
		Digest  string `json:"digest"`
		Version string `json:"version,omitempty"`
		Address string `json:"address,omitempty"`
	}
	if err := agent.Vet(a.paths.State, probe.profile, probe.result); err != nil {
		return err
	}
	return note(ctx, a, "agents", "agent.vetted", vetted{
		Name: probe.Agent, Digest: probe.profile.Digest(), Version: probe.Version, Address: probe.Address,
	})
}

// Login runs the vendor's own login on the terminal, into a store of ours.
func (a *App) Login(ctx context.Context, name string, streams step.Streams) error {
	runner, profile, place, err := a.alone(ctx, name)
	if err != nil {
		return err
	}
	place.Stdin = streams.In
	place.Stdout = streams.Out
	place.Stderr = streams.Err
	place.Terminal = streams.Terminal
	return runner.Login(ctx, profile, place)
}

// ImportLogin stores a token or a credential file that was made for landrail.
func (a *App) ImportLogin(ctx context.Context, name string, credential io.Reader) error {
	runner, profile, _, err := a.alone(ctx, name)
	if err != nil {
		return err
	}
	return runner.ImportLogin(profile, credential)
}

// alone sets up to start one agent outside any run.
func (a *App) alone(
	ctx context.Context,
	name string,
) (runner *agent.Runner, profile agent.Profile, place sandbox.Spec, err error) {
	agentSet, root, err := a.userBench()
	if err != nil {
		return nil, profile, place, err
	}
	if profile, err = agentSet.profile(name); err != nil {
		return nil, profile, place, err
	}
	if _, err := a.state(ctx); err != nil {
		return nil, profile, place, err
	}
	place, err = step.Bare(ctx, a.host(root), a.paths, root)
	return agentSet.runner, profile, place, err
}

// userBench also returns the repository of the working folder, or "".
func (a *App) userBench() (*agentSet, string, error) {
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return nil, "", err
	}
	root, _ := workspace.Find(a.dir)
	agentSet, err := a.agentSet(user, run.Terms{Root: root})
	return agentSet, root, err
}
