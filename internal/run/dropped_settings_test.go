package run

import (
	"slices"
	"strings"
	"testing"
)

func TestADroppedSettingsFileComesWithAdvice(t *testing.T) {
	for name, want := range map[string]bool{"app/.npmrc": true, ".env": false} {
		var s State
		s.Dropped = []string{name}
		advises := func(flag RiskFlag) bool { return strings.Contains(flag.Message, "git mv") }
		if slices.ContainsFunc(s.Flags(), advises) != want {
			t.Errorf("%s: %+v", name, s.Flags())
		}
	}
}
