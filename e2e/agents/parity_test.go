package agents

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// between returns the part of a file after start, and before the next end.
func between(t *testing.T, file, start, end string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	_, rest, found := strings.Cut(string(data), start)
	if !found {
		t.Fatalf("%s has no %q: %v", file, start, err)
	}
	part, _, _ := strings.Cut(rest, end)
	return part
}

func TestManualListsEveryDifference(t *testing.T) {
	var tested, documented []string
	for line := range strings.Lines(between(t, "parity.txtar", "\n-- differences --\n", "\n-- ")) {
		if heading, ok := strings.CutPrefix(line, "# "); ok {
			tested = append(tested, strings.TrimSpace(heading))
		}
	}
	const header = "| Difference | In a run | Reason |\n|---|---|---|\n"
	for row := range strings.Lines(between(t, "../../docs/reference/agent-setup.md", header, "\n\n")) {
		documented = append(documented, strings.TrimSpace(strings.Split(row, "|")[1]))
	}
	if !slices.Equal(tested, documented) {
		t.Errorf("the parity script allows %q, and the manual lists %q", tested, documented)
	}
}
