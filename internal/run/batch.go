package run

import (
	"reflect"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
)

// A Batch says that a run lands together with others. Each gets a commit of its own,
// and the branch moves once, to the last of those commits.
type Batch struct {
	// Runs are all the runs of the batch, in the order of their commits.
	Runs []string `json:"runs"`
	// Tree is the tree of the last commit, which is the one that the checks ran on.
	Tree string `json:"tree"`
	// Base is the tree of the branch before the first commit.
	Base string `json:"base,omitempty"`
	// Merge is this run's change on the commit before its own, with the results of the checks on Tree.
	Merge Rebased `json:"merge"`
}

// admit refuses unless tree is the accepted change, merged, in a batch that passed.
func (b Batch) admit(s State, tree string) error {
	if b.Merge.From != s.Acceptance.Tree || b.Merge.Candidate.Tree != tree || !slices.Contains(b.Runs, s.Run) {
		return fault.New(fault.NotAccepted, "tree %s is not the accepted one", Short(tree)).
			ThenDo(fault.VerbStatus.On(s.Run))
	}
	s.Rebased = &b.Merge
	if obstacle := s.MergeObstacle(); obstacle != nil {
		return obstacle
	}
	return nil
}

// MayShareChecks reports whether checks that ran for another run can stand for this run's own.
// A run that was accepted with a failing check is judged against its own earlier results, so it cannot share.
func (s State) MayShareChecks() bool {
	checks := s.Checks()
	return s.Terms.Team == "" && (checks == nil || !slices.ContainsFunc(checks.Results, check.Result.Red))
}

// ChecksLike reports whether two runs would check one tree in the same way.
func (s State) ChecksLike(other State) bool {
	return reflect.DeepEqual(s.checkingTerms(), other.checkingTerms())
}

// checkingTerms are all that decides how a merged tree is checked.
type checkingTerms struct {
	terms   Terms
	leftOut []string
}

func (s State) checkingTerms() checkingTerms {
	all := s.Terms
	checking := checkingTerms{terms: Terms{
		Root: all.Root, View: all.View, Setup: all.Setup, Checks: all.Checks, Access: all.Access, Allowed: all.Allowed,
		Measured: all.Measured, Projects: all.Projects, Posture: all.Posture, Sandbox: all.Sandbox, Sealed: all.Sealed,
		SettingsDigest: all.SettingsDigest, Attachments: all.Attachments,
	}}
	for i := range all.Checks {
		checking.leftOut = append(checking.leftOut, s.LeftOut(i))
	}
	return checking
}
