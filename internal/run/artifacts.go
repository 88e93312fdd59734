package run

import (
	"slices"

	"github.com/landrail/landrail/internal/repo"
)

// mustSortArtifacts reports whether the checks have yet to show which of the candidate's files are
// their own. That comes before the files are judged or copied to the user's checkout.
func (s State) mustSortArtifacts() bool {
	if len(s.Candidate.MaybeArtifacts) == 0 || s.WorkItem != nil || s.Failure != nil || s.Checks() != nil {
		return false
	}
	rest := s.Candidate
	rest.Files = filtered(rest.Files, func(file repo.Change) bool {
		return !slices.Contains(rest.MaybeArtifacts, file.Path)
	})
	return s.violationIn(rest) == nil
}

// leaveOutArtifacts replaces the candidate with one that lacks the files which the checks create.
// The tree that has them stays among the versions, as work that was set aside.
func (s *State) leaveOutArtifacts(smaller Candidate) {
	var agentName string
	if whole := s.Version(s.Candidate.Tree); whole != nil {
		agentName = whole.Agent
	}
	s.Versions = filtered(s.Versions, func(v Version) bool { return v.Candidate.Tree != s.Candidate.Tree })
	smaller.Asides = appended(s.Candidate.Asides, smaller.Asides...)
	s.Candidate = smaller
	s.Stalled = s.Stalled || smaller.Tree == s.mustLeave
	s.addVersions(agentName)
}

// Artifacts returns the files that were left out of the candidate because the checks create them, or nil.
func (s State) Artifacts() *repo.Aside {
	return last(s.Candidate.Asides, func(aside repo.Aside) bool {
		return aside.Kind == repo.AsideArtifacts && !slices.ContainsFunc(aside.Paths, s.Candidate.changes)
	})
}
