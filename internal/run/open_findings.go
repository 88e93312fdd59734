package run

import (
	"slices"

	"github.com/landrail/landrail/internal/agent"
)

// OpenFindings returns the findings that no review has found to be settled: the blockers of
// the candidate's review, or else of the latest one, and then the notes of every review.
func (s State) OpenFindings() []agent.Finding {
	blockers := s.latestBlockers
	if review := s.Review(); review != nil {
		blockers = review.Blockers()
	}
	var notes []agent.Finding
	for _, tracked := range s.Findings {
		if !tracked.Blocks() {
			notes = append(notes, tracked.Finding)
		}
	}
	return slices.Concat(blockers, notes)
}
