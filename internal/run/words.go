package run

import (
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/safetext"
)

// Describe words a finding with its place.
func Describe(finding agent.Finding) string {
	switch {
	case finding.Path == "":
		return finding.Message
	case finding.Line > 0:
		return fmt.Sprintf("%s:%d: %s", safetext.Name(finding.Path), finding.Line, finding.Message)
	default:
		return safetext.Name(finding.Path) + ": " + finding.Message
	}
}

func commands(results []CheckResult) string {
	names := make([]string, len(results))
	for i, result := range results {
		names[i] = "`" + result.Command + "`"
	}
	return Some(names)
}

// Some names the first few of a list, for a message.
func Some(items []string) string {
	const few = 5
	if len(items) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:few], ", "), len(items)-few)
	}
	return strings.Join(items, ", ")
}

// SomePaths is Some for the names of files.
func SomePaths(paths []string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = safetext.Name(path)
	}
	return Some(names)
}

// Count writes a number with its noun.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Short abbreviates an object id to a length that accept takes.
func Short(id string) string { return id[:min(len(id), 12)] }
