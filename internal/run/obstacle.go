package run

import (
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
)

// Obstacle says why the candidate cannot be accepted, or returns nil. A waiver
// clears only a reviewer's blockers, a hook's refusal of the message, checks that are red on the base too,
// and conflict markers, which a test of merging may hold on purpose.
func (s State) Obstacle(waived bool) *fault.Error {
	regressions, redOnBase := s.RedChecks()
	redOnBase = unwaived(redOnBase)
	review := s.Review()
	switch {
	case s.Terms.Kind == KindQuestion && s.Answer != "":
		return nil
	case !s.Changed():
		return fault.New(fault.WrongState, "run %s has no candidate", s.Run).ThenDo(fault.VerbStatus.On(s.Run))
	case s.violation() != nil:
		return s.violation()
	case len(regressions) > 0:
		return fault.New(fault.ChecksFailed, "failing%s: %s", s.afterFixes(), withFailingTests(regressions)).
			ThenDo(fault.VerbRevise.On(s.Run).WithInput("NOTE"))
	case s.Unsaved(), review == nil, s.Checks() == nil && len(s.Terms.Checks) > 0:
		return fault.New(fault.WrongState, "the candidate of run %s has not been checked and reviewed", s.Run).
			ThenDo(fault.VerbResume.On(s.Run))
	case s.NeedsMessageCheck():
		return fault.New(fault.ChecksFailed, "the hooks have not checked the commit message of run %s", s.Run).
			ThenDo(fault.VerbResume.On(s.Run))
	case waived:
		return nil
	case len(s.Candidate.Markers) > 0 && s.Terms.Kind == KindChange:
		return fault.New(fault.ChecksFailed, "conflict markers are left in %s", SomePaths(s.Candidate.Markers)).
			ThenDo(fault.VerbRevise.On(s.Run, "resolve the conflicts, and remove their markers"))
	case len(review.Blockers()) > 0:
		blockers := Count(len(review.Blockers()), "blocker", "blockers")
		return fault.New(fault.ReviewBlocked, "%s %s%s", review.blockedBy(), blockers, s.afterFixes()).
			ThenDo(fault.VerbRevise.On(s.Run).WithInput("NOTE"))
	case s.MessageRefusal() != "":
		return fault.New(fault.ChecksFailed, "%s", s.MessageRefusal()).ThenDo(fault.VerbMessage.On(s.Run, "--edit"))
	case len(redOnBase) > 0:
		const format = "a check that failed before the change still fails, which may hide a regression: %s"
		return fault.New(fault.ChecksFailed, format, withFailingTests(redOnBase)).
			ThenDo(fault.VerbAccept.On(s.Run, "--tree", Short(s.Candidate.Tree), "--waive").WithInput("REASON"))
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
	var settings, outside []string
	for _, file := range candidate.Files {
		if config.IsSettingsFile(file.Path) {
			settings = append(settings, file.Path)
		}
		if len(s.Terms.Scope) > 0 && !config.Match(s.Terms.Scope, file.Path) {
			outside = append(outside, file.Path)
		}
	}
	refuse := func(code fault.Code, format string, args ...any) *fault.Error {
		return fault.New(code, format, args...).ThenDo(fault.VerbRevise.On(s.Run, "undo that"))
	}
	switch {
	case len(candidate.Secrets) > 0:
		return refuse(fault.SecretInCandidate, "the candidate adds a known secret to %s", SomePaths(candidate.Secrets))
	case s.Terms.Kind == KindReview: // The person may change any file.
		return nil
	case len(settings) > 0:
		const format = "the candidate changes the configuration that it is judged by: %s"
		return refuse(fault.ContractMutated, format, SomePaths(settings))
	case len(outside) > 0:
		const format = "the candidate changes %s, outside the scope %s"
		return refuse(fault.ScopeExceeded, format, SomePaths(outside), Some(s.Terms.Scope))
	}
	return nil
}

// MergeObstacle says why the last rebase cannot land, or returns nil. A check
// may stay red only if the person has waived that same check, and no other test of it fails.
func (s State) MergeObstacle() *fault.Error {
	merge := s.Rebased
	branch := merge.Onto.Branch
	if len(merge.Conflicts) > 0 {
		return fault.New(fault.MergeConflict, "the change conflicts with %s in %s", branch, SomePaths(merge.Conflicts)).
			ThenDo(fault.VerbRevise.On(s.Run, "resolve the conflicts"))
	}
	if len(merge.Results) != len(s.Terms.Checks) {
		return fault.New(fault.ChecksFailed, "the checks have not run on the merged tree").
			ThenDo(fault.VerbLand.On(s.Run, "--commit", "--rebase"))
	}
	var red []check.Result
	for i, result := range merge.Results {
		accepted := s.Checks().Results[i]
		waived := accepted.Red() && !worseThan(result, accepted) && !failsBeyondWaiver(result, accepted)
		if result.Setup || result.Red() && !waived {
			red = append(red, result)
		}
	}
	if len(red) > 0 {
		return fault.New(fault.ChecksFailed, "failing once merged with %s: %s", branch, withFailingTests(red)).
			ThenDo(fault.VerbRevise.On(s.Run, "make the checks pass after the merge"))
	}
	return s.violationIn(merge.Candidate)
}
