package runs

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

// Staffed refuses a request that the user's agents or posture could not serve in any repository.
func (svc *Service) Staffed(request Request) error {
	user, err := svc.User()
	if err != nil {
		return err
	}
	agents, _, err := svc.UserAgents()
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
	_, err = roster{AgentSet: agents, executor: svc.Executors.For(terms)}.assign(&terms, user.Roles, request)
	return err
}

// checkNamedModel refuses a named agent's model that would take the call, and a
// key, to another vendor than the one whose profile was vetted.
func checkNamedModel(terms run.Terms) error {
	for _, one := range terms.Roles.Agents {
		if _, err := adapter.For(terms.AsCalled(one.Profile, terms.Kind.MainRole()).Agent); err != nil {
			named := terms.Named
			return fault.New(fault.InvalidConfig,
				"named agent %s: the model %q needs the same provider and vendor as %s's, %q",
				named.Name, named.Model, named.Agent, one.Profile.Model).
				Then("edit named_agents.%s in your config.yaml", named.Name)
		}
	}
	return nil
}

// takeNamed looks up the request's named agent, and gives it its role unless the request names another agent CLI.
func (r *Request) takeNamed(user config.User) (run.Named, error) {
	named, found := user.Named[r.Named]
	role := r.Kind.MainRole()
	switch {
	case r.Named == "":
		return run.Named{}, nil
	case !found:
		known := strings.Join(slices.Sorted(maps.Keys(user.Named)), ", ")
		return run.Named{}, fault.New(fault.AgentMissing,
			"your config.yaml has no %q under `named_agents` (known: %s)", r.Named, cmp.Or(known, "none")).
			Then("landrail agents list")
	case role == agent.Implementer && !named.MakesChanges:
		return run.Named{}, fault.New(fault.NotPermitted,
			"%s is read-only, since it lacks `makes_changes: true`", r.Named).
			Then(`landrail ask --as %s "a question"`, r.Named)
	case named.Agent != "":
		agents := map[agent.Role]string{role: named.Agent}
		maps.Copy(agents, r.Agents)
		r.Agents = agents
	}
	return run.Named{Name: r.Named, Instructions: named.Instructions, Agent: named.Agent, Model: named.Model}, nil
}
