package app

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

// plannedCalls is the fewest calls with which a plan leaves room for the work.
const plannedCalls = 4

// cast decides who may take each role. An agent that the person named is used
// or the run is refused. Where they named none, the agents that are ready are
// used, and a notice names each that is not.
func (b *agentSet) cast(terms *run.Terms, roles config.Roles, request RunRequest) (notices []string, err error) {
	var members []run.Agent
	var ready []string
	var unready []*fault.Error
	obstacles := map[string]error{}
	for _, profile := range b.profiles {
		member, err := b.member(profile)
		members = append(members, member)
		obstacles[profile.Name] = err
		if err == nil {
			ready = append(ready, profile.Name)
		} else {
			unready = append(unready, fault.From(err))
		}
	}
	wished, cast := request.wishes(roles), run.Roles{Agents: members}
	for _, role := range request.essentialRoles() {
		*cast.For(role) = *wished.For(role)
		if len(*cast.For(role)) > 0 {
			continue
		}
		// Whether the vault happens to be locked must not choose the vendor.
		if i := slices.IndexFunc(
			unready,
			func(why *fault.Error) bool { return why.Code == fault.VaultLocked },
		); i >= 0 {
			return nil, unready[i]
		}
		if len(ready) == 0 {
			return nil, nearest(unready)
		}
		*cast.For(role), notices = ready, nil
		for _, why := range unready {
			notices = append(notices, fmt.Sprintf("left out: %s (%s)", why.Message, why.Next))
		}
	}
	if terms.Kind == run.KindChange {
		request.castPlanning(&cast, wished, *terms)
	}
	names := slices.Concat(cast.Planners, cast.Advisors, cast.Implementers, cast.Reviewers)
	for _, name := range names {
		if _, err := b.profile(name); err != nil {
			return nil, err
		}
	}
	cast.Agents = slices.DeleteFunc(members, func(m run.Agent) bool { return !slices.Contains(names, m.Profile.Name) })
	terms.Roles = cast
	err = checkNamedModel(*terms)
	for _, part := range (Draft{Terms: *terms}).State().Assignments() {
		err = cmp.Or(err, obstacles[part.Profile.Name])
	}
	return notices, err
}

// essentialRoles are those that the request cannot do without.
func (r RunRequest) essentialRoles() []agent.Role {
	switch r.Kind {
	case run.KindQuestion:
		return []agent.Role{agent.Advisor}
	case run.KindReview:
		return []agent.Role{agent.Reviewer}
	}
	return []agent.Role{agent.Implementer, agent.Reviewer}
}

// wishes are the agents that the person named for each role.
func (r RunRequest) wishes(roles config.Roles) run.Roles {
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

// castPlanning adds a planner and an advisor if the run is to have a plan.
// Unless they are named, the implementers plan and the reviewers advise. A
// program of the user's own never gets a role that no one asked for.
func (r RunRequest) castPlanning(cast *run.Roles, wished run.Roles, terms run.Terms) {
	asked := r.Plan || r.ApprovePlan || r.Effort == agent.High || r.Agents[agent.Planner] != "" ||
		r.Agents[agent.Advisor] != ""
	if r.NoPlan || !asked && (terms.Effort.Level != agent.High || terms.Budget.MaxCalls < plannedCalls) {
		return
	}
	vendorCLIs := func(names []string) []string {
		return slices.DeleteFunc(
			slices.Clone(names),
			func(name string) bool { return cast.Agent(name).Profile.IsCommand() },
		)
	}
	switch {
	case len(wished.Planners) > 0:
		cast.Planners = wished.Planners
	case asked:
		cast.Planners = cast.Implementers
	default:
		cast.Planners = vendorCLIs(cast.Implementers)
	}
	switch {
	case len(cast.Planners) == 0:
	case len(wished.Advisors) > 0:
		cast.Advisors = wished.Advisors
	case terms.Effort.Level == agent.High:
		cast.Advisors = vendorCLIs(cast.Reviewers)
	}
}

// nearest picks, of the reasons why no agent is ready, the one that is quickest to mend.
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

// refreshProfiles gives a run's members their profiles of today, so that a mended
// profile can carry on a run that its old form failed. A vendor never changes.
func (b *agentSet) refreshProfiles(members []run.Agent) []run.Agent {
	members = slices.Clone(members)
	for i, old := range members {
		if profile, err := b.profile(old.Profile.Name); err == nil && profile.Vendor == old.Profile.Vendor {
			members[i], _ = b.member(profile) // each dispatch refuses one that is not ready
		}
	}
	return members
}
