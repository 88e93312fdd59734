package app

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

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
func (a *App) NamedAgents() ([]NamedInfo, error) {
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return nil, err
	}
	infos := []NamedInfo{}
	for _, name := range slices.Sorted(maps.Keys(user.Named)) {
		info := NamedInfo{Name: name, Named: user.Named[name]}
		if err := a.Staffed(RunRequest{Kind: info.Kind(), Named: name}); err != nil {
			info.Problem = fault.From(err)
		}
		infos = append(infos, info)
	}
	return infos, nil
}

// Staffed refuses a request that the user's agents or posture could not serve in any repository.
func (a *App) Staffed(request RunRequest) error {
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return err
	}
	agentSet, _, err := a.userBench()
	if err != nil {
		return err
	}
	terms := run.Terms{Kind: cmp.Or(request.Kind, run.KindChange)}
	terms.Named, err = request.takeNamed(user)
	if err != nil {
		return err
	}
	if _, err := takePosture(&terms, user.Posture); err != nil {
		return err
	}
	_, err = agentSet.cast(&terms, user.Roles, request)
	return err
}

// checkNamedModel refuses a named agent's model that would take the call, and a
// key, to another vendor than the one whose profile was vetted.
func checkNamedModel(terms run.Terms) error {
	for _, member := range terms.Roles.Agents {
		if _, err := adapter.For(terms.AsCalled(member.Profile, terms.Kind.MainRole()).Agent); err != nil {
			named := terms.Named
			return fault.New(fault.InvalidConfig, "named agent %s: the model %q needs the same provider and vendor as %s's, %q",
				named.Name, named.Model, named.Agent, member.Profile.Model).
				Then("edit named_agents.%s in your config.yaml", named.Name)
		}
	}
	return nil
}

// takeNamed looks up the request's named agent, and gives it its role unless the request names another agent CLI.
func (r *RunRequest) takeNamed(user config.User) (run.Named, error) {
	named, found := user.Named[r.Named]
	role := r.Kind.MainRole()
	switch {
	case r.Named == "":
		return run.Named{}, nil
	case !found:
		known := strings.Join(slices.Sorted(maps.Keys(user.Named)), ", ")
		return run.Named{}, fault.New(fault.AgentMissing, "your config.yaml has no %q under `named_agents` (known: %s)", r.Named, cmp.Or(known, "none")).
			Then("landrail agents list")
	case role == agent.Implementer && !named.MakesChanges:
		return run.Named{}, fault.New(fault.NotPermitted, "%s is read-only, since it lacks `makes_changes: true`", r.Named).
			Then(`landrail ask --as %s "a question"`, r.Named)
	case named.Agent != "":
		agents := map[agent.Role]string{role: named.Agent}
		maps.Copy(agents, r.Agents)
		r.Agents = agents
	}
	return run.Named{Name: r.Named, Instructions: named.Instructions, Agent: named.Agent, Model: named.Model}, nil
}
