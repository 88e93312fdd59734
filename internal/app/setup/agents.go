package setup

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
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
	// CanLogIn means that a subscription login would fix the problem.
	CanLogIn bool `json:"-"`
}

// Agents lists the configured agents and those found on PATH.
func (svc *Service) Agents() ([]AgentInfo, error) {
	agents, _, err := svc.UserAgents()
	if err != nil {
		return nil, err
	}
	infos := []AgentInfo{}
	for _, profile := range agents.Profiles {
		one, problem := agents.Agent(profile)
		info := AgentInfo{
			Name:    profile.Name,
			Adapter: profile.Adapter,
			Vendor:  profile.Vendor,
			Command: profile.Command,
			Model:   profile.ModelFor(""),
			Payer:   one.Payer,
			Address: profile.Address(one.Payer),
		}
		info.Vetted, err = runner.Vetted(svc.Paths().State, profile)
		if err != nil {
			return nil, err
		}
		if problem != nil {
			info.Problem = fault.From(problem)
			info.CanLogIn = info.Problem.Code == fault.AuthMissing && profile.KeyEnv+profile.Provider == "" &&
				profile.Auth != "key"
		}
		infos = append(infos, info)
	}
	return infos, nil
}

// RequireAgent refuses a name that is neither configured nor on PATH.
func (svc *Service) RequireAgent(name string) error {
	agents, _, err := svc.UserAgents()
	if err == nil {
		_, err = agents.Profile(name)
	}
	return err
}

// AgentsFor lists the agents that the request's run would choose from.
func (svc *Service) AgentsFor(request runs.Request) ([]AgentInfo, error) {
	infos, err := svc.Agents()
	if err != nil {
		return nil, err
	}
	user, err := svc.User()
	if err != nil {
		return infos, err
	}
	wanted, err := request.Candidates(user)
	if wanted == nil {
		return infos, err
	}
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
	result  runner.ProbeResult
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
func (svc *Service) Probe(ctx context.Context, name string) (Probe, error) {
	agents, profile, place, err := svc.outsideRepository(ctx, name)
	if err != nil {
		return Probe{}, err
	}
	payer, err := agents.Ready(profile)
	if err != nil {
		return Probe{}, err
	}
	result, err := agents.Probe(ctx, profile, place)
	return Probe{
		Agent: name, Command: profile.Command, Payer: payer, Address: profile.Address(payer),
		Passed: result.Passed, Version: result.Version, Transcript: result.Transcript, profile: profile, result: result,
	}, err
}

// Vet records that the person, having seen the probe, allows that profile to be dispatched.
func (svc *Service) Vet(ctx context.Context, probe Probe) error {
	type vetted struct {
		Name    string `json:"name"`
		Digest  string `json:"digest"`
		Version string `json:"version,omitempty"`
		Address string `json:"address,omitempty"`
	}
	if err := runner.Vet(svc.Paths().State, probe.profile, probe.result); err != nil {
		return err
	}
	return svc.Note(ctx, "agents", "agent.vetted", vetted{
		Name: probe.Agent, Digest: probe.profile.Digest(), Version: probe.Version, Address: probe.Address,
	})
}

// Login runs the vendor's own login on the terminal, into a store of ours.
func (svc *Service) Login(ctx context.Context, name string, streams step.Streams) error {
	agents, profile, place, err := svc.outsideRepository(ctx, name)
	if err != nil {
		return err
	}
	place.Stdin = streams.In
	place.Stdout = streams.Out
	place.Stderr = streams.Err
	place.Terminal = streams.Terminal
	return agents.Login(ctx, profile, place)
}

// ImportLogin stores a token or a credential file that was made for landrail.
func (svc *Service) ImportLogin(ctx context.Context, name string, credential io.Reader) error {
	agents, profile, _, err := svc.outsideRepository(ctx, name)
	if err != nil {
		return err
	}
	return agents.ImportLogin(profile, credential)
}

// outsideRepository sets up to start one agent outside any run.
func (svc *Service) outsideRepository(
	ctx context.Context,
	name string,
) (_ *runner.Runner, profile agent.Profile, place sandbox.Spec, err error) {
	agents, root, err := svc.UserAgents()
	if err != nil {
		return nil, profile, place, err
	}
	if profile, err = agents.Profile(name); err != nil {
		return nil, profile, place, err
	}
	if _, err := svc.OpenEngine(ctx); err != nil {
		return nil, profile, place, err
	}
	place, err = step.Bare(ctx, svc.Host(root), svc.Paths(), root)
	return agents.Runner, profile, place, err
}

// NamedInfo is a named agent and whether it can be called.
type NamedInfo struct {
	Name string `json:"name"`
	config.Named
	// Problem is what stands between it and a run.
	Problem *fault.Error `json:"problem,omitempty"`
}

// Kind is the most that the agent may be given.
func (n NamedInfo) Kind() run.Kind {
	if n.MakesChanges {
		return run.KindChange
	}
	return run.KindQuestion
}

// NamedAgents lists the user's named agents, by name.
func (svc *Service) NamedAgents() ([]NamedInfo, error) {
	user, err := svc.User()
	if err != nil {
		return nil, err
	}
	infos := []NamedInfo{}
	for _, name := range slices.Sorted(maps.Keys(user.Named)) {
		info := NamedInfo{Name: name, Named: user.Named[name]}
		if err := svc.Runs.Staffed(runs.Request{Kind: info.Kind(), Named: name}); err != nil {
			info.Problem = fault.From(err)
		}
		infos = append(infos, info)
	}
	return infos, nil
}

// UnreadyAgents says, in one line for each agent that cannot be called now, why not and what to do.
func (svc *Service) UnreadyAgents() (lines []string, err error) {
	infos, err := svc.Agents()
	for _, info := range infos {
		if why := info.Problem; why != nil {
			lines = append(lines, fmt.Sprintf("cannot call %s: %s (%s)", info.Name, why.Message, why.Next))
		}
	}
	return lines, err
}
