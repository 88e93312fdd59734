package runs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

// A roster is the user's agents as one executor would call them.
type roster struct {
	*state.AgentSet
	executor Executor
}

// enlist describes a profile for a run's terms. The error says why it cannot be called now.
func (b roster) enlist(profile agent.Profile) (run.Agent, error) {
	return b.executor.Enlist(profile, b.localAgent)
}

// plannedCalls is the fewest calls with which a plan leaves room for the work.
const plannedCalls = 4

// assign decides who may take each role. An agent that the person named is used
// or the run is refused. Where they named none, the agents that are ready are
// used, and a notice names each that is not.
func (b roster) assign(terms *run.Terms, roles config.Roles, request Request) (notices []string, err error) {
	var enlisted []run.Agent
	var ready []string
	var unready []*fault.Error
	obstacles := map[string]error{}
	for _, profile := range b.Profiles {
		one, err := b.enlist(profile)
		enlisted = append(enlisted, one)
		obstacles[profile.Name] = err
		if err == nil {
			ready = append(ready, profile.Name)
		} else {
			unready = append(unready, fault.From(err))
		}
	}
	wished, chosen := request.wishes(roles), run.Roles{Agents: enlisted}
	for _, role := range request.essentialRoles() {
		*chosen.For(role) = *wished.For(role)
		if len(*chosen.For(role)) > 0 {
			continue
		}
		// Whether the vault happens to be locked must not choose the vendor.
		locked := func(why *fault.Error) bool { return why.Code == fault.VaultLocked }
		if i := slices.IndexFunc(unready, locked); i >= 0 {
			return nil, unready[i]
		}
		if len(ready) == 0 {
			return nil, nearest(unready)
		}
		*chosen.For(role), notices = ready, nil
		for _, why := range worthNaming(unready) {
			notices = append(notices, fmt.Sprintf("left out: %s (%s)", why.Message, why.Next))
		}
	}
	if terms.Kind == run.KindChange {
		request.assignPlanning(&chosen, wished, *terms)
		request.offerPlanning(&chosen, wished, ready)
	}
	chosen.SoleVendor = run.OneVendor(slices.DeleteFunc(slices.Clone(enlisted), func(one run.Agent) bool {
		return !slices.Contains(ready, one.Profile.Name)
	}))
	names := slices.Concat(
		chosen.Planners,
		chosen.Advisors,
		chosen.Implementers,
		chosen.Reviewers,
		chosen.StandbyPlanners,
		ruleAgents(*terms),
	)
	for _, name := range names {
		if _, err := b.Profile(name); err != nil {
			return nil, err
		}
	}
	chosen.Agents = slices.DeleteFunc(enlisted, func(m run.Agent) bool {
		return !slices.Contains(names, m.Profile.Name)
	})
	terms.Roles = chosen
	err = checkNamedModel(*terms)
	for _, part := range (Draft{Terms: *terms}).State().Assignments() {
		err = cmp.Or(err, obstacles[part.Profile.Name])
	}
	return notices, err
}

// essentialRoles are those that the request cannot do without.
func (r Request) essentialRoles() []agent.Role {
	switch r.Kind {
	case run.KindQuestion:
		return []agent.Role{agent.Advisor}
	case run.KindReview:
		return []agent.Role{agent.Reviewer}
	}
	return []agent.Role{agent.Implementer, agent.Reviewer}
}

// wishes are the agents that the person named for each role.
func (r Request) wishes(roles config.Roles) run.Roles {
	wished := run.Roles{
		Planners:     roles.Planner,
		Advisors:     roles.Advisor,
		Implementers: roles.Implementer,
		Reviewers:    roles.Reviewer,
	}
	if r.Kind == run.KindQuestion && len(wished.Advisors) == 0 {
		wished.Advisors = wished.Reviewers
	}
	for role, name := range r.Agents {
		*wished.For(role) = []string{name}
	}
	return wished
}

// assignPlanning adds a planner and an advisor if the run is to have a plan.
// Unless they are named, the implementers plan and the reviewers advise. A
// program of the user's own never gets a role that no one asked for.
func (r Request) assignPlanning(chosen *run.Roles, wished run.Roles, terms run.Terms) {
	asked := r.Plan || r.Stack || r.ApprovePlan || r.Effort == agent.High || r.Agents[agent.Planner] != "" ||
		r.Agents[agent.Advisor] != ""
	if r.NoPlan || !asked && (terms.Effort.Level != agent.High || terms.Budget.MaxCalls < plannedCalls) {
		return
	}
	vendorCLIs := func(names []string) []string {
		return slices.DeleteFunc(
			slices.Clone(names),
			func(name string) bool { return chosen.Agent(name).Profile.IsCommand() },
		)
	}
	switch {
	case len(wished.Planners) > 0:
		chosen.Planners = wished.Planners
	case asked:
		chosen.Planners = chosen.Implementers
	default:
		chosen.Planners = vendorCLIs(chosen.Implementers)
	}
	switch {
	case len(chosen.Planners) == 0:
	case len(wished.Advisors) > 0:
		chosen.Advisors = wished.Advisors
	case terms.Effort.Level == agent.High:
		chosen.Advisors = vendorCLIs(chosen.Reviewers)
	}
}

// offerPlanning lets the implementer ask for a plan, if the run has none and the person left that choice to landrail.
func (r Request) offerPlanning(chosen *run.Roles, wished run.Roles, ready []string) {
	if r.NoPlan || r.Effort != "" || len(chosen.Planners) > 0 {
		return
	}
	chosen.PlanOnRequest = true
	for _, name := range wished.Planners {
		if slices.Contains(ready, name) {
			chosen.StandbyPlanners = append(chosen.StandbyPlanners, name)
		}
	}
}

// nearest picks, of the reasons why no agent is ready, the one that is quickest to fix.
func nearest(reasons []*fault.Error) error {
	for _, code := range []fault.Code{fault.AgentUnvetted, fault.AuthMissing} {
		if i := slices.IndexFunc(reasons, func(why *fault.Error) bool { return why.Code == code }); i >= 0 {
			return reasons[i]
		}
	}
	if len(reasons) > 0 {
		return reasons[0]
	}
	return fault.New(fault.AgentMissing, "no agent CLI is on PATH; landrail needs one, such as Claude Code or Codex").
		Then("npm install --global @anthropic-ai/claude-code @openai/codex")
}

// refreshProfiles gives a run's agents their profiles of today, so that a fixed
// profile can carry on a run that its old form failed. A vendor never changes.
func (b roster) refreshProfiles(enlisted []run.Agent) []run.Agent {
	enlisted = slices.Clone(enlisted)
	for i, old := range enlisted {
		if profile, err := b.Profile(old.Profile.Name); err == nil && profile.Vendor == old.Profile.Vendor {
			enlisted[i], _ = b.enlist(profile) // each dispatch refuses one that is not ready
		}
	}
	return enlisted
}

// Candidates returns the agents that the request's run would choose from, or nil if that is all of them.
func (r Request) Candidates(user config.User) ([]string, error) {
	_, err := r.takeNamed(user)
	wished := r.wishes(user.Roles)
	for _, role := range r.essentialRoles() {
		if len(*wished.For(role)) == 0 {
			return nil, err
		}
	}
	return slices.Concat(wished.Planners, wished.Advisors, wished.Implementers, wished.Reviewers), err
}
