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

func TestPytestAloneReadsOnlyItsOwnSettings(t *testing.T) {
	for _, c := range []struct {
		command, file, text string
		want                int
	}{
		{".venv/bin/python -m pytest -q", "pyproject.toml", "[tool.ruff]\nfix = true\n", 0},
		{"pytest && ruff check", "pyproject.toml", "[tool.ruff]\nfix = true\n", 1},
		{"pytest", "pyproject.toml", "[tool.pytest.ini_options]\naddopts = '-k fast'\n", 1},
		{"pytest", "tox.ini", "[testenv]\ndeps = x\n", 0},
		{"pytest", "tox.ini", "[pytest]\naddopts = -k fast\n", 1},
		{"tox", "tox.ini", "[testenv]\ndeps = x\n", 1},
	} {
		base := Tree(func(string) (string, bool) { return "", false })
		now := Tree(func(file string) (string, bool) { return c.text, file == c.file })
		if edits := Sort([]string{c.file}, base, now, []config.Check{{Run: c.command}}, nil, nil); len(edits.Checks) != c.want {
			t.Errorf("%s with %q in %s: the edited checks are %q", c.command, c.text, c.file, edits.Checks)
		}
	}
}
