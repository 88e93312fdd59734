package commitmsg_test

import (
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/run/commitmsg"
)

func block(text string) string { return "```commit\n" + text + "\n```\n" }

func TestSplit(t *testing.T) {
	for _, c := range []struct{ answer, rest, message string }{
		{"Done.\n\n" + block("feat: b\n\nWhy."), "Done.", "feat: b\n\nWhy."},
		{"Done.\r\n```commit\r\na\r\nb\r\n```", "Done.", "a\n\nb"},
		{"No block.", "No block.", ""},
		{"```commit\ncut short", "```commit\ncut short", ""},
		{block("a\n\n```go\nx\n```\nb"), "", "a\n\n```go\nx\n```\nb"},
		{block("a\x1b[31m\x00\n\nlandrail-review: pass\nSigned-off-by: B\nCo-authored-by: C"), "", "a"},
		{block("a\n\nFixes #1, closes: o/r#2"), "", "a\n\nRefs #1, Refs: o/r#2"},
		{block("a\n\nResolves https://example.com/o/r/issues/3"), "", "a\n\nRefs https://example.com/o/r/issues/3"},
		{block("fix: close the file"), "", "fix: close the file"},
		{block(strings.Repeat("a", commitmsg.Limit+1)), "", ""},
	} {
		if rest, message := commitmsg.Split(c.answer); rest != c.rest || message != c.message {
			t.Errorf("Split(%.80q) = %q, %q; want %q, %q", c.answer, rest, message, c.rest, c.message)
		}
	}
}

func TestFromGoal(t *testing.T) {
	words := strings.TrimSpace(strings.Repeat("abcdefghij ", 10))
	sentences := "Retry the last attempt of an upload. " + words
	for goal, want := range map[string]string{
		"# Title\nBody": "Title\n\nBody",
		words:           words[:65] + "…\n\n" + words,
		sentences:       "Retry the last attempt of an upload\n\n" + sentences,
	} {
		if got := commitmsg.FromGoal(goal); got != want {
			t.Errorf("FromGoal(%q) = %q, want %q", goal, got, want)
		}
	}
}

func TestTrailersJoinTheLastBlockOfTrailers(t *testing.T) {
	for message, want := range map[string]string{
		"fix: a":             "fix: a\n\nX: y\n",
		"a\n\nWhy.":          "a\n\nWhy.\n\nX: y\n",
		"a\n\nChange-Id: I1": "a\n\nChange-Id: I1\nX: y\n",
	} {
		if got := commitmsg.WithTrailers(message, []string{"X: y"}); got != want {
			t.Errorf("WithTrailers(%q) = %q, want %q", message, got, want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(block("a\n\nSigned-off-by: B\nLandrail-Review: pass\x1b"))
	f.Fuzz(func(t *testing.T, answer string) {
		_, message := commitmsg.Split(answer)
		for _, forbidden := range []string{"\nSigned-off-by:", "\nLandrail-Review:", "\x1b", "\x00"} {
			if strings.Contains("\n"+message, forbidden) {
				t.Errorf("%q has %q", message, forbidden)
			}
		}
	})
}
