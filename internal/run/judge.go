package run

import (
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check/diagnose"
	"github.com/landrail/landrail/internal/config"
)

// Obstacle says why the candidate cannot be accepted, or returns nil. A waiver
// clears only a reviewer's blockers and checks that are red on the base too.
func (s State) Obstacle(waived bool) *fault.Error {
	regressions, redOnBase := s.RedChecks()
	review := s.Review()
	switch {
	case s.Terms.Kind == KindQuestion && s.Answer != "":
		return nil
	case !s.Changed():
		return fault.New(fault.WrongState, "run %s has no candidate", s.Run).Then("landrail status %s", s.Run)
	case s.violation() != nil:
		return s.violation()
	case len(regressions) > 0:
		return fault.New(fault.ChecksFailed, "failing%s: %s", s.afterFixes(), commands(regressions)).
			Then("landrail revise %s NOTE", s.Run)
	case s.Unsaved(), review == nil, s.Checks() == nil && len(s.Terms.Checks) > 0:
		return fault.New(fault.WrongState, "the candidate of run %s has not been checked and reviewed", s.Run).
			Then("landrail resume %s", s.Run)
	case waived:
		return nil
	case len(review.Blockers()) > 0:
		return fault.New(fault.ReviewBlocked, "%s reports %s%s", review.Agent, Count(len(review.Blockers()), "blocker", "blockers"), s.afterFixes()).
			Then("landrail revise %s NOTE", s.Run)
	case len(redOnBase) > 0:
		return fault.New(fault.ChecksFailed, "red on the base too, which may hide a regression: %s", commands(redOnBase)).
			Then("landrail accept %s --tree %s --waive REASON", s.Run, Short(s.Candidate.Tree))
	}
	return nil
}

func (s State) afterFixes() string {
	if s.Fixes == 0 {
		return ""
	}
	return " after " + Count(s.Fixes, "fix", "fixes")
}

// violation says which guarantee the candidate breaks, or returns nil.
func (s State) violation() *fault.Error { return s.violationIn(s.Candidate) }

func (s State) violationIn(candidate Candidate) *fault.Error {
	var contract, outside []string
	for _, file := range candidate.Files {
		if config.IsContract(file.Path) {
			contract = append(contract, file.Path)
		}
		if len(s.Terms.Scope) > 0 && !config.Match(s.Terms.Scope, file.Path) {
			outside = append(outside, file.Path)
		}
	}
	var refusal *fault.Error
	switch {
	case len(candidate.Secrets) > 0:
		refusal = fault.New(
			fault.SecretInCandidate,
			"the candidate adds a known secret to %s",
			SomePaths(candidate.Secrets),
		)
	case s.Terms.Kind == KindReview: // the person may change what they like
		return nil
	case len(contract) > 0:
		refusal = fault.New(
			fault.ContractMutated,
			"the candidate changes the terms that it is judged by: %s",
			SomePaths(contract),
		)
	case len(outside) > 0:
		refusal = fault.New(
			fault.ScopeExceeded,
			"the candidate changes %s, outside the scope %s",
			SomePaths(outside),
			Some(s.Terms.Scope),
		)
	default:
		return nil
	}
	return refusal.Then("landrail revise %s 'undo that'", s.Run)
}

// brokenCheck names a check that could not even start on the base, or that lacks something there, or returns nil.
func (s State) brokenCheck() *fault.Error {
	if s.Baseline == nil {
		return nil
	}
	if failed := s.Baseline.FailedSetup(); failed != nil {
		return SetupFault(*failed).Then("landrail logs %s", s.Run)
	}
	for _, result := range s.Baseline.Results {
		if diagnose.Caused(result.Withheld) {
			return fault.New(fault.CheckEnvironment, "the check `%s` fails before any change: %s", result.Command, result.Withheld[0]).
				Then("change the settings, try them with `landrail init`, and start a new run")
		}
	}
	i := slices.IndexFunc(s.Baseline.Results, func(r CheckResult) bool { return r.Result == NotStarted })
	if i < 0 {
		return nil
	}
	broken := s.Baseline.Results[i]
	return fault.New(fault.CheckEnvironment, "the check `%s` cannot start in the sandbox (exit status %d); install what it lacks and resume, "+
		"or start a run with another --check", broken.Command, broken.Exit).
		Then("landrail logs %s", s.Run)
}

// MergeObstacle says why the last rebase cannot land, or returns nil. A check
// may stay red only if the person has waived that very check.
func (s State) MergeObstacle() *fault.Error {
	merge := s.Rebased
	if len(merge.Conflicts) > 0 {
		return fault.New(fault.MergeConflict, "the change conflicts with %s in %s", merge.Onto.Branch, SomePaths(merge.Conflicts)).
			Then("landrail revise %s 'resolve the conflicts'", s.Run)
	}
	if len(merge.Results) != len(s.Terms.Checks) {
		return fault.New(fault.ChecksFailed, "the checks have not run on the merged tree").
			Then("landrail land %s --commit --rebase", s.Run)
	}
	var red []CheckResult
	for i, result := range merge.Results {
		if result.Setup || result.Result.Red() && !s.Checks().Results[i].Result.Red() {
			red = append(red, result)
		}
	}
	if len(red) > 0 {
		return fault.New(fault.ChecksFailed, "failing once merged with %s: %s", merge.Onto.Branch, commands(red)).
			Then("landrail revise %s 'make the checks pass after the merge'", s.Run)
	}
	return s.violationIn(merge.Candidate)
}
