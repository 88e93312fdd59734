package run

import (
	"fmt"
	"strings"
)

const (
	subjectLength = 72      // characters
	bodyLength    = 4 << 10 // bytes; a longer goal is a specification, not a message
)

// Message returns the commit message that would land, with landrail's trailers.
func (s State) Message() string {
	subject, body, _ := strings.Cut(s.Terms.Goal, "\n")
	subject = strings.TrimSpace(strings.TrimLeft(subject, "#"))
	if runes := []rune(subject); len(runes) > subjectLength || subject == "" {
		subject, body = string(runes[:min(len(runes), subjectLength-1)])+"…", s.Terms.Goal
	}
	parts := []string{subject}
	body = strings.TrimSpace(body)
	if body != "" && len(body) <= bodyLength {
		parts = append(parts, body)
	}
	review := s.Review()
	if review == nil {
		return strings.Join(parts, "\n\n") + "\n"
	}
	trailers := fmt.Sprintf("Landrail-Review: %s by %s", review.Verdict.Verdict, review.Agent)
	if !review.Independent {
		trailers += " (not independent)"
	}
	if s.Acceptance != nil && s.Acceptance.Waiver != "" {
		trailers += "\nLandrail-Waiver: " + strings.Join(strings.Fields(s.Acceptance.Waiver), " ")
	}
	return strings.Join(append(parts, trailers), "\n\n") + "\n"
}
