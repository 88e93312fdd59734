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
	// opinions are the verdicts of a panel that has not been heard in full.
	opinions []Opinion
	sitting  sitting

	Examining
}

// dropResults forgets the verdicts. The findings stay, so that they keep their ids.
func (r *Reviewing) dropResults() { r.Reviews, r.opinions, r.examined = nil, nil, nil }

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
	// Panel has each reviewer's own verdict, if there were several.
	Panel []Opinion
}

// AnyIndependent reports whether at least one of the reviewers is independent.
func (r Reviewed) AnyIndependent() bool {
	return r.Independent || slices.ContainsFunc(r.Panel, func(o Opinion) bool { return o.Independent })
}

// blockedBy says who reports the blockers, as the subject and the verb of a sentence.
func (r Reviewed) blockedBy() string {
	if len(filtered(r.Panel, func(o Opinion) bool { return len(o.Blockers()) > 0 })) > 1 {
		return "the reviewers report"
	}
	return r.Agent + " reports"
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
	case s.Exam != nil && s.ExamResult() == nil:
		return s.begin(Step{Kind: ExamTests, Tree: s.Candidate.Tree})
	case review == nil || !slices.Equal(review.Notes, s.Notes):
		next := s.consult(Review, fault.NoVerdict, "verdict")
		if began, ok := next.(Began); ok {
			return Began{Step: s.seat(began.Step)}
		}
		return next
	case len(review.Blockers()) == 0, s.Terms.Kind == KindReview:
		return nil
	case s.mayFix():
		return s.implement(WorkItem{Reason: ForBlockers, From: s.Candidate.Tree, Blockers: review.Blockers()})
	default:
		return fail(s.Obstacle(false))
	}
}
