package run_test

import (
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/run"
)

func TestEstimate(t *testing.T) {
	for goal, want := range map[string]agent.Effort{
"Fix a typo.": agent.Low,
"fix typo in SECURITY.md": agent.Low,
"correct two spelling mistakes in the migration guide": agent.Low,
"typo in the README": agent.Low,
"fix the typo in main.go and add retries": agent.Medium,
"Fix typo in README.md, add OAuth login": agent.Medium,
"Fix typo in README. Add OAuth login.": agent.Medium,
"fix typo in README; rewrite the parser": agent.Medium,
"fix typo in README\nadd OAuth login": agent.Medium,
"fix typo in README.md.\n": agent.Low,
"fix spelling of createUser in all callers": agent.Medium,
"rewrite the whole project README": agent.Medium,
"rewrite the error message shown throughout the app": agent.Medium,
"port the whole app to Go and update the README": agent.High,
"fix the typo detector": agent.Medium,
"add a spelling checker": agent.Medium,
"fix typos in the whole repository": agent.Medium,
"rename User to Account across the API and database": agent.Medium,
"bump React from 16 to 19": agent.Medium,
"let users delete a comment": agent.Medium,
"refactor this loop": agent.Medium,
"rewrite the whole sentence": agent.Medium,
"add a migration for the new column": agent.Medium,
"修复重试测试": agent.Medium,
"fix this crash:\n" + strings.Repeat("  at main.run(main.go:12)\n", 100): agent.Medium,
"do these:\n" + strings.Repeat("- one\n", 9): agent.Medium,
"Migrate the entire code base to TypeScript": agent.High,
"port all services to gRPC": agent.High,
"build this:\n" + strings.Repeat("1."+strings.Repeat(" word", 20)+"\n", 8): agent.High,
	} {
		if got := run.Estimate(goal); got.Level != want {
			t.Errorf("%.50q: got %+v, want %s", goal, got, want)
		}
	}
}
