package sessions

import (
	"os"
	"testing"

	"github.com/landrail/landrail/internal/agent"
)

func TestAKeptSessionIsOnlyForItsOwner(t *testing.T) {
	owner := Store{RunDir: t.TempDir(), Role: agent.Implementer, Requests: []string{"first", "second"}}
	owner.Profile.Name, owner.Profile.Adapter = "claude", "claude"
	if err := os.CopyFS(owner.RunDir, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	if got := owner.Load(); string(got.Lines) != "{}\n" || got.Name == "" {
		t.Fatalf("the frozen sample reads as %+v", got)
	}
	for name, change := range map[string]func(*Store){
		"another role":        func(s *Store) { s.Role = agent.Reviewer },
		"another agent":       func(s *Store) { s.Profile.Name = "twin" },
		"another adapter":     func(s *Store) { s.Profile.Adapter = "pi" },
		"a withdrawn request": func(s *Store) { s.Requests = nil },
		"a replaced request":  func(s *Store) { s.Requests = []string{"other"} },
	} {
		other := owner
		change(&other)
		if got := other.Load(); got.Begun() {
			t.Errorf("the session is continued with %s", name)
		}
	}
}
