package run

import (
	"slices"

	"github.com/landrail/landrail/internal/repo/workspace"
)

// A SecretChange is a change that was refused for the secrets at its sites.
// The run goes on knowing them, by reading them back from its trees.
type SecretChange struct {
	From, To string
	Sites    []workspace.SecretSite
}

// noteSecrets remembers where a candidate holds secrets, given the base's tree.
func (s *State) noteSecrets(base string, candidate Candidate) {
	same := func(c SecretChange) bool {
		return c.From == base && c.To == candidate.Tree && slices.Equal(c.Sites, candidate.SecretSites)
	}
	if len(candidate.SecretSites) > 0 && !slices.ContainsFunc(s.SecretChanges, same) {
		s.SecretChanges = appended(
			s.SecretChanges,
			SecretChange{From: base, To: candidate.Tree, Sites: candidate.SecretSites},
		)
	}
}
