package forge

import (
	"regexp"
	"strings"
	"testing"
)

var live = regexp.MustCompile(`(?im)(^|\s)@[a-z]|\b(close[sd]?|fix(e[sd])?|resolve[sd]?):? +#\d|^/[a-z]`)

func FuzzInert(f *testing.F) {
	for _, seed := range []string{"@a @b", "(@org/team)", "Fixes #1, closes: #2", "x\n/merge", "a@b.c", "@.@b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Inert(text)
		if live.MatchString(got) || Inert(got) != got {
			t.Errorf("%q became %q", text, got)
		}
		if strings.ReplaceAll(got, joiner, "") != strings.ReplaceAll(text, joiner, "") {
			t.Errorf("%q reads differently as %q", text, got)
		}
	})
}

func TestInertLeavesOrdinaryTextAlone(t *testing.T) {
	const text = "Fix the parser, see #3. Mail a@example.com about a/b."
	if got := Inert(text); got != text {
		t.Errorf("got %q", got)
	}
}
