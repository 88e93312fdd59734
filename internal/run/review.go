package run

import (
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
)

// Reviewing is the part of a [State] about the reviews of its candidates.
type Reviewing struct {
	// Reviews has the verdicts since the run took its current base, oldest first.
	Reviews []Reviewed
	// Findings has everything that any review of the run has reported.
	Findings []Tracked

	// latestBlockers are those of the last review, on whichever base.
	latestBlockers []agent.Finding
}

// dropResults forgets the verdicts. The findings stay, so that they keep their ids.
func (r *Reviewing) dropResults() { r.Reviews = nil }

func (r *Reviewing) addReview(review Reviewed) {
	review.Findings = r.trackFindings(review.Findings)
	r.Reviews = appended(r.Reviews, review)
	r.latestBlockers = review.Blockers()
}

// Reviewed is a verdict on one tree, or on a plan.
type Reviewed struct {
	Tree string
	// Notes are the revisions that the person had asked for by then.
	Notes       []string
	Agent       string
	Independent bool
	agent.Verdict
}

// Blockers returns the findings that block.
func (r Reviewed) Blockers() []agent.Finding { return filtered(r.Findings, agent.Finding.Blocks) }

func (s State) reviewed(step Step, verdict agent.Verdict) Reviewed {
	independent := s.Terms.Roles.Agent(step.Agent).independentOf(s.authors(step.Role()))
	return Reviewed{Tree: step.Tree, Notes: s.Notes, Agent: step.Agent, Independent: independent, Verdict: verdict}
}

// Review returns the latest verdict on the candidate, or nil.
func (s State) Review() *Reviewed {
	return last(s.Reviews, func(r Reviewed) bool { return r.Tree == s.Candidate.Tree })
}

// nextForReview returns the review, the fix or the halt that the candidate needs.
// It returns nil if nothing is left to do about a review that saw the latest revision.
func (s State) nextForReview() Event {
	review := s.Review()
	switch {
	case review == nil || !slices.Equal(review.Notes, s.Notes):
		return s.consult(Review, fault.NoVerdict, "verdict")
	case len(review.Blockers()) == 0, s.Terms.Kind == KindReview:
		return nil
	case s.mayFix():
		return s.implement(WorkItem{Reason: ForBlockers, From: s.Candidate.Tree, Blockers: review.Blockers()})
	default:
		return fail(s.Obstacle(false))
	}
}
