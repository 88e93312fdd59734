package tui

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/base/safetext"
)

func TestWrapFitsAndLosesNothing(t *testing.T) {
	pieces := []string{" ", " ", "\n", "\t", "\r", "a", "--flag", "日本語", "🎉", "e\u0301", "\x1b[2J", "\x1b]0;title\a", "\u202e", strings.Repeat("x", 30)}
	letters := func(s string) string { return strings.Join(strings.Fields(s), "") }
	random := rand.New(rand.NewPCG(7, 7))
	for range 2000 {
		var text strings.Builder
		for range random.IntN(30) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		width := 2 + random.IntN(40)
		lines := wrap(text.String(), width)
		for _, line := range lines {
			if ansi.StringWidth(line) > width || safetext.Text(line) != line || strings.ContainsAny(line, "\n\t") {
				t.Fatalf("%q at width %d has the line %q", text.String(), width, line)
			}
		}
		if got, want := letters(strings.Join(lines, "")), letters(safetext.Text(text.String())); got != want {
			t.Fatalf("at width %d: got %q, want %q", width, got, want)
		}
	}
}
