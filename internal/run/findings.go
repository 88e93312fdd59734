package run

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/landrail/landrail/internal/agent"
)

// sameWording is the share of two messages' words that makes them one finding.
const sameWording = 0.6

// A Tracked finding is one that a review of this run has reported, in its latest wording.
type Tracked struct {
	agent.Finding
	// Rounds counts the reviews that reported it.
	Rounds int `json:"rounds"`
}

// track gives each finding of a verdict the id of the earlier one that it
// repeats, or a new id.
func (s *State) track(findings []agent.Finding) []agent.Finding {
	earlier := len(s.Findings)
	s.Findings, findings = slices.Clone(s.Findings), slices.Clone(findings)
	for n, finding := range findings {
		i := slices.IndexFunc(s.Findings[:earlier], func(old Tracked) bool {
			taken := slices.ContainsFunc(findings[:n], func(f agent.Finding) bool { return f.ID == old.ID })
			return !taken && repeats(finding, old.Finding)
		})
		if i < 0 {
			i, s.Findings = len(s.Findings), append(s.Findings, Tracked{})
		}
		findings[n].ID = fmt.Sprintf("f%d", i+1)
		s.Findings[i] = Tracked{Finding: findings[n], Rounds: s.Findings[i].Rounds + 1}
	}
	return findings
}

// repeats goes by the id that the reviewer gave, or else by the wording. Lines move, so they do not count.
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
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		set[word] = true
	}
	return set
}

// EarlierFindings are those that the candidate's review no longer reports: a
// blocker that was mended, or a note that the person should still see.
func (s State) EarlierFindings() []Tracked {
	review := s.Review()
	return slices.DeleteFunc(slices.Clone(s.Findings), func(old Tracked) bool {
		return review != nil &&
			slices.ContainsFunc(review.Findings, func(f agent.Finding) bool { return f.ID == old.ID })
	})
}
