package run

import (
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/repo"
)

func TestAnEditToAGeneratorsInputIsFlagged(t *testing.T) {
	for _, c := range []struct {
		generated, edited string
		want              bool
	}{
		{"schema_gen.py", "schema.py", true},
		{"client", "api/openapi.yaml", true},
		{"client", "api/a.proto", true},
		{"client", "tools/gen.sh", true},
		{"client", "named.py", true},
		{"client", "src/a.py", false},
		{"client", "README.md", false},
		{"client", "tests/data.json", false},
		{"pkg/_version.py", "pkg/data.json", false},
		{"pkg/_version.py", "VERSION", true},
	} {
		s := State{Terms: Terms{Allowed: []check.Need{{Kind: check.GeneratedFile, Name: c.generated}}}}
		s.Candidate.Files = []repo.Change{{Path: c.edited}}
		s.Candidate.Edits.Inputs = map[string][]string{"client": {"named.py"}}
		got := slices.ContainsFunc(s.Flags(), func(f RiskFlag) bool { return f.Code == FlagUncheckedChange })
		if got != c.want {
			t.Errorf("%s after an edit to %s: flagged %t", c.generated, c.edited, got)
		}
	}
}
