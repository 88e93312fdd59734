package config

import (
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct{ pattern, covers, leaves string }{
		{"src", "src/a/b.go", "src2/b.go"},
		{"./src/", "src/a/b.go", "src"},
		{"*.go", "a.go", "src/a.go"},
		{"src/*", "src/a.go", "src/a/b.go"},
		{"**/*.go", "a.go", "a.GO"},
		{"*/docs/", "web/docs/a/b.md", "docs/b.md"},
		{"{a,b}/**", "b/.hidden/c", "c/a/b"},
		{`app/\[id\]/`, "app/[id]/page.tsx", "app/i/page.tsx"},
	} {
		must(t, CheckGlob(c.pattern))
		if patterns := []string{c.pattern}; !Match(patterns, c.covers) || Match(patterns, c.leaves) {
			t.Errorf("%s must cover %s and not %s", c.pattern, c.covers, c.leaves)
		}
	}
}

func TestUselessPatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{"", ".", "/src", "../a", "a//b", "!a", "[a", "{a", strings.Repeat("{a,b}", 5), strings.Repeat("a", 1025)} {
		if CheckGlob(pattern) == nil {
			t.Errorf("accepted %.20q", pattern)
		}
	}
}

func TestIsSettingsFile(t *testing.T) {
	for path, want := range map[string]bool{
		".landrail/config.yaml": true, ".Landrail": true, ".landrailignore": true, ".stringbeanignore": true,
		"docs/.landrail/config.yaml": false, ".landrail2/a": false,
	} {
		if IsSettingsFile(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
}
