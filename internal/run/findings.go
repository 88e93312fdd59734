package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
)

// sameWording is the share of words that two messages must have in common to be one finding.
const sameWording = 0.6

// A Tracked finding is one that a review of this run has reported, in its latest wording.
type Tracked struct {
	agent.Finding
	// Rounds is the number of reviews that reported the finding.
	Rounds int `json:"rounds"`
}

// trackFindings returns the findings of a verdict with their ids. A finding has
// the id of the earlier one that it repeats, or else a new id.
func (r *Reviewing) trackFindings(findings []agent.Finding) []agent.Finding {
	earlier := len(r.Findings)
	r.Findings = slices.Clone(r.Findings)
	findings = slices.Clone(findings)
	for n, finding := range findings {
		i := slices.IndexFunc(r.Findings[:earlier], func(old Tracked) bool {
			taken := slices.ContainsFunc(findings[:n], func(f agent.Finding) bool { return f.ID == old.ID })
			return !taken && repeats(finding, old.Finding)
		})
		if i < 0 {
			i = len(r.Findings)
			r.Findings = append(r.Findings, Tracked{})
		}
		findings[n].ID = fmt.Sprintf("f%d", i+1)
		r.Findings[i] = Tracked{Finding: findings[n], Rounds: r.Findings[i].Rounds + 1}
	}
	return findings
}

// repeats reports whether finding is old again, by the id that the reviewer gave
// or by its wording. Line numbers do not count, because lines move.
func repeats(finding, old agent.Finding) bool {
	if finding.Path != old.Path {
		return false
	}
	a, b, shared := wordSet(finding.Message), wordSet(old.Message), 0
	for word := range a {
		if b[word] {
			shared++
		}
	}
	return finding.ID == old.ID || finding.Message == old.Message ||
		float64(shared) > sameWording*float64(len(a)+len(b)-shared)
}

func wordSet(text string) map[string]bool {
	set := map[string]bool{}
	for _, word := range lowerWords(text) {
		set[word] = true
	}
	return set
}

// EarlierFindings returns the findings that the candidate's review no longer reports.
// Each is a blocker that was fixed, or a note that the person should still see.
func (s State) EarlierFindings() []Tracked {
	review := s.Review()
	return slices.DeleteFunc(slices.Clone(s.Findings), func(old Tracked) bool {
		return review != nil &&
			slices.ContainsFunc(review.Findings, func(f agent.Finding) bool { return f.ID == old.ID })
	})
}

// merged returns the verdict of a whole panel, which fails if any of its reviewers reports a blocker.
// It goes under the name of the first reviewer that blocks, or else of the first reviewer.
func merged(opinions []Opinion) Reviewed {
	opinions = slices.Clone(opinions)
	slices.SortFunc(opinions, func(a, b Opinion) int { return strings.Compare(a.Seat.Name, b.Seat.Name) })
	blocking := slices.IndexFunc(opinions, func(o Opinion) bool { return len(o.Blockers()) > 0 })
	review := opinions[max(0, blocking)].Reviewed
	review.Panel, review.Findings = opinions, []agent.Finding{}
	for _, opinion := range opinions {
		ofOthers := len(review.Findings)
		for _, finding := range opinion.Findings {
			finding.ReportedBy = opinion.Seat.Label()
			i := slices.IndexFunc(review.Findings[:ofOthers], func(other agent.Finding) bool {
				return other.Path == finding.Path && other.Line == finding.Line &&
					other.Severity == finding.Severity && slices.Equal(lowerWords(other.Message), lowerWords(finding.Message))
			})
			if i < 0 {
				review.Findings = append(review.Findings, finding)
			} else if by := &review.Findings[i].ReportedBy; !strings.HasSuffix(*by, ", "+finding.ReportedBy) {
				*by += ", " + finding.ReportedBy
			}
		}
	}
	return review
}
