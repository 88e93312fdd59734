package runs

import (
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// takeReviewers puts the reviewers and the examiner that were asked for into terms that have their checks.
func (r Request) takeReviewers(terms *run.Terms, rules []config.ReviewerRule) error {
	if terms.Kind == run.KindQuestion {
		return nil
	}
	terms.Panel.Rules, terms.Examine = rules, r.Examine
	if r.Reviewers != nil {
		if *r.Reviewers < 1 || *r.Reviewers > run.MaxReviewers {
			return fault.New(fault.Usage, "--reviewers must be from 1 to %d", run.MaxReviewers).
				Then("landrail run --help")
		}
		terms.Panel.Size = *r.Reviewers
	}
	for _, rule := range rules {
		for _, code := range rule.Flags {
			if !run.CanCallReviewer(code) {
				return fault.New(fault.InvalidConfig, "the reviewer %s names %q, which is no flag that comes before a review", rule.Name, code).
					Then("correct `reviewers` in .landrail/config.yaml")
			}
		}
	}
	runsTests := func(c config.Check) bool { return c.Kind() == config.ShellCheck }
	switch {
	case r.Examine && !slices.ContainsFunc(terms.Checks, runsTests):
		return fault.New(fault.Usage, "--examine needs a check that runs the examiner's tests, and this run has none").
			Then("landrail run --examine --check COMMAND GOAL")
	case r.Examine && terms.Tests != nil && len(terms.Tests) == 0:
		return fault.New(fault.Usage, "--examine takes only test files, and `tests: []` says that there are none").
			Then("remove `tests` from .landrail/config.yaml")
	}
	return nil
}

// ruleAgents lists the agents that the repository's rules name as reviewers.
func ruleAgents(terms run.Terms) (names []string) {
	for _, rule := range terms.Panel.Rules {
		if rule.Agent != "" {
			names = append(names, rule.Agent)
		}
	}
	return names
}

// fitReviewers completes a draft that has its agents, and refuses an examination that could not be kept honest.
// Only a number of calls that the person has not set grows to fit.
func (p *Draft) fitReviewers(request Request, user config.User) error {
	terms := &p.Terms
	if _, most := terms.ExtraCalls(); request.Limits.MaxCalls == nil && !user.MaxCallsSet {
		terms.Budget.MaxCalls += most
	}
	if terms.Panel.Size > 1 || len(terms.Panel.Rules) > 0 {
		hasServers := slices.ContainsFunc(p.State().PossibleSeats(), func(seat run.Seat) bool {
			return len(terms.Roles.Agent(seat.Agent).Profile.MCP) > 0
		})
		terms.Panel.InTurn = hasServers || terms.Pack != nil || terms.Sandbox == sandbox.None ||
			sandbox.Unmounted(p.untried)
	}
	switch {
	case terms.Examine && terms.Sandbox == sandbox.None:
		return fault.New(fault.Usage, "--examine cannot hide tests from the implementer with `sandbox: none`").
			Then("remove `sandbox: none` from your config.yaml")
	case terms.Examine && !p.State().IndependentReviewer():
		return fault.New(fault.Usage,
			"--examine needs a reviewer whose vendor is known to differ from the implementer's, and there is none").
			Then("landrail agents list")
	}
	return nil
}
