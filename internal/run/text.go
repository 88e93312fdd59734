package run

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check"
)

// Describe returns a finding's message, after its file and line if it has them.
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

// commands names the commands of the first few results, for a message.
func commands(results []check.Result) string {
	names := make([]string, len(results))
	for i, result := range results {
		names[i] = check.Label("`"+result.Command+"`", result.Dir)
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

// Count returns a number followed by the singular or the plural noun.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Short abbreviates a git object id to a length that `landrail accept --tree` takes.
func Short(id string) string { return id[:min(len(id), 12)] }

// lowerWords splits text into words of letters and digits, in lower case.
func lowerWords(text string) []string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToLower(text), isSeparator)
}
