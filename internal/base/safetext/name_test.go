package safetext_test

import (
	"testing"

	"github.com/landrail/landrail/internal/base/safetext"
)

func TestNameTellsEveryNameApart(t *testing.T) {
	for name, want := range map[string]string{
		"src/a b.txt":    "src/a b.txt",
		"docs/日本語.md":    "docs/日本語.md",
		"a\x1b[0m.txt":   `"a\x1b[0m.txt"`,
		"a\nb":           `"a\nb"`,
		"a\tb":           `"a\tb"`,
		"a.txt ":         `"a.txt "`,
		"a\u200b.txt":    `"a\u200b.txt"`,
		"\u202etxt.exe":  `"\u202etxt.exe"`,
		"a\xff":          `"a\xff"`,
		`"a\x1b[0m.txt"`: `"\"a\\x1b[0m.txt\""`,
	} {
		if got := safetext.Name(name); got != want || safetext.Line(got) != got {
			t.Errorf("Name(%q) = %s, want %s", name, got, want)
		}
	}
}
