package testfiles

import (
	"testing"

	"github.com/landrail/landrail/internal/config"
)

func TestALintersSettingsCountOnlyIfACheckMayStartIt(t *testing.T) {
	tree := Tree(func(string) (string, bool) { return "", false })
	for command, want := range map[string]int{
		"go vet ./... && go test ./...":      0,
		"go test ./... && golangci-lint run": 1,
		"go tool golangci-lint run":          1,
		"make check":                         1,
	} {
		edits := Sort([]string{".golangci.yaml"}, tree, tree, []config.Check{{Run: command}}, nil, nil)
		if len(edits.Checks) != want {
			t.Errorf("%s: the edited checks are %q", command, edits.Checks)
		}
	}
}
