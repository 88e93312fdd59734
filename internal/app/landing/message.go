package landing

import (
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/run"
)

const (
	subjectLength = 72      // characters
	bodyLength    = 4 << 10 // bytes; a longer goal is a specification, not a message
)

// commitMessage is made of the person's own words and of recorded facts. It
// holds nothing that an agent wrote.
func commitMessage(state run.State) string {
	subject, body, _ := strings.Cut(state.Terms.Goal, "\n")
	subject = strings.TrimSpace(strings.TrimLeft(subject, "#"))
	if runes := []rune(subject); len(runes) > subjectLength || subject == "" {
		subject, body = string(runes[:min(len(runes), subjectLength-1)])+"…", state.Terms.Goal
	}
	parts := []string{subject}
	body = strings.TrimSpace(body)
	if body != "" && len(body) <= bodyLength {
		parts = append(parts, body)
	}
	review := state.Review()
	trailers := fmt.Sprintf("Landrail-Review: %s by %s", review.Verdict.Verdict, review.Agent)
	if !review.Independent {
		trailers += " (not independent)"
	}
	if waiver := state.Acceptance.Waiver; waiver != "" {
		trailers += "\nLandrail-Waiver: " + strings.Join(strings.Fields(waiver), " ")
	}
	return strings.Join(append(parts, trailers), "\n\n") + "\n"
}
