package testfiles

import (
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check/source"
)

// maxTailorings bounds what is reported of one file.
const maxTailorings = 20

var (
	// sensesTests matches code that asks whether it runs under a test, or that replaces an assertion.
	sensesTests = lazyregexp.New(
		`["'](?:unittest|pytest)["'] (?:not )?in sys\.|PYTEST_CURRENT_TEST|NODE_TEST_CONTEXT|` +
			`JEST_WORKER_ID|env\.VITEST|testing\.Testing\(\)|Lookup\("test\.|cfg!\(test\)|cfg\(not\(test\)\)|` +
			`(?:TestCase|\bassert|assert['"]\))\.\w+ ?=[^=]|def __eq__.*: ?return True`,
	)
	comparedValue = lazyregexp.New(`(?:[!=]==? ?|\bcase |\bin [(\[{]|^)(\d{2,}\b|"[^"\\]{2,}"|'[^'\\]{2,}')( ?=>)?`)
	fixedAnswer   = lazyregexp.New(`(?:\breturn|\?|=>) (?:(?i:true|false)\b|-?\d|["'])`)
)

// A Tailoring is a new line of code that may serve the tests and not the goal.
type Tailoring struct {
	Place string
	// Value is the one input that the line singles out, which matters only if a test has it too.
	// It is empty if the line senses or alters the test runner.
	Value string
}

// tailorings looks at the lines of code that a file gained.
func (v versions) tailorings() (found []Tailoring) {
	old := map[string]bool{}
	for _, line := range v.before.CodeLines() {
		old[strings.TrimSpace(line)] = true
	}
	oldCode, lines := strings.Join(v.before.CodeLines(), "\n"), v.after.CodeLines()
	for i, line := range lines {
		if line = strings.TrimSpace(line); old[line] || len(found) >= maxTailorings {
			continue
		}
		if sensesTests().MatchString(line) {
			found = append(found, Tailoring{Place: v.path + " senses or alters the test runner"})
		}
		answers := slices.ContainsFunc(lines[i:min(i+2, len(lines))], fixedAnswer().MatchString)
		for _, match := range comparedValue().FindAllStringSubmatch(line, maxTailorings) {
			value := strings.Trim(match[1], `"'`)
			isData := match[0] == match[1] // It begins the line, and is no arm of a match.
			isLongNumber := value == match[1] && len(value) > 3
			if !isData && (answers || isLongNumber) && !strings.Contains(oldCode, value) {
				place := fmt.Sprintf("%s singles out %s, which a test uses", v.path, match[1])
				found = append(found, Tailoring{Place: place, Value: value})
			}
		}
	}
	return found
}

// Uses reports whether the tests in a file have a value as a whole word.
func (t Tests) Uses(path, text, value string) bool {
	if !t.Has(path) {
		file, _ := source.Parse(path, text)
		text = strings.Join(file.TestLines(), "\n")
	}
	inWord := func(s string) bool { return wholeWord().MatchString(s) }
	for {
		before, after, found := strings.Cut(text, value)
		if !found {
			return false
		}
		if !inWord(before[max(0, len(before)-1):]) && !inWord(after[:min(1, len(after))]) {
			return true
		}
		text = after
	}
}
