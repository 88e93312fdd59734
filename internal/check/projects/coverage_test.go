package projects

import (
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
)

func TestCoverage(t *testing.T) {
	t.Parallel()
	layout := Layout{
		{Dir: ".", Language: Go},
		{Dir: "store", Language: Go},
		{Dir: "web", Language: Node, Uses: []string{"web/types"}, Members: []string{"web/packages/*"}},
		{Dir: "web/types", Language: Node},
		{Dir: "docs", Language: Node, Auxiliary: true},
	}
	ran := []config.Check{
		{Run: "go test ./...", Language: "go"},
		{Run: "go vet ./...", Dir: "store", Language: "go"},
		{Run: "npm test", Dir: "web", Language: "node"},
	}
	all := append(slices.Clone(ran), config.Check{Run: "go test ./...", Dir: "store", Language: "go"})
	for files, want := range map[string]bool{
		"a.go":                  true,
		"run.sh":                true,
		"web/embed.go":          true,
		"web/a.ts":              true,
		"web/types/a.ts":        true,
		"a.py":                  false,
		"_examples/a.go":        false,
		"store/a.go":            false, // Only its linter ran.
		"docs/a.js":             false,
		"new/a.go new/go.mod":   false,
		"testdata/a.go testdata/go.mod":                       true,
		"web/packages/new/a.ts web/packages/new/package.json": true,
		"web/new/a.ts web/new/package.json":                   false,
	} {
		var changes []repo.Change
		for file := range strings.FieldsSeq(files) {
			changes = append(changes, repo.Change{Path: file, Status: "added"})
		}
		if got := layout.Coverage(all, ran, changes).Covers(changes[0].Path); got != want {
			t.Errorf("%s: covered is %v, want %v", files, got, want)
		}
	}
}
