package testfiles

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check/source"
)

// This file tells an edit that adds tests from one that may take something away from the old ones.

var (
	// declaration matches the first line of a test or a helper, and captures its name.
	declaration = lazyregexp.New(`^(?:(?:pub|export|async|public|private|static|final|suspend) )*` +
		`(?:(?:def|fn|func|function|fun|void|class|mod) (\w+|\(.*?\) \w+)|` +
		`(?:\w+\.)?(?:test|it|describe|context|suite|Run|TEST\w*)(?:\.\w+)?[( ] ?(["'` + "`" + `].*?["'` + "`" + `]|\w+, \w+))`)
	// importLine matches a line that only imports. testify's require.Equal, for one, is an assertion.
	importLine = lazyregexp.New(`^(?:import|from \S+ import|use|package|#include) |^import ?[({]$|^using [\w. =]+;$|` +
		`^require(?:_relative)? ['"][^'"]+['"]$|` +
		`^(?:(?:const|let|var) )?(?:(?:[^=()]+= )?require\([^()]+\)(?:\.\w+)*[,;]? ?)+$|^(?:\w+ )?"[\w./-]+"$`)
	annotation = lazyregexp.New(`^(?:@|#\[|\[(?:Fact|Theory|Test))`)
	closer     = lazyregexp.New(`^(?:[\])};,]+|end)$`)
	// wayOut matches what can stop a test before it has judged anything, or swallow its judgement.
	wayOut = lazyregexp.New(
		`(?i)^(?:return|continue|break|try|except|catch|rescue|pass)\b|[{:)] (?:return|continue)\b|` +
			`\b(?:skip\w*|xfail|expectedFailure|disabled|should_panic|_?exit|recover|suppress)\b|#\[ignore|\.only\b|` +
			`^if\W+(?:false|0)\b|go:build|#\[cfg\(any\(\)`,
	)
	// actsOnOthers matches the names under which a runner calls code around every test.
	actsOnOthers = lazyregexp.New(`(?i)^(?:init$|TestMain$|set_?up|tear_?down|pytest_|load_tests|run$|assert|fail|__)`)
)

// A growth is how the lines of a file's tests changed.
type growth struct {
	onlyAdds bool // whole new tests and helpers are all that differs
	weakened bool
}

// compareTests takes lines without comments. Gained says how many more of each line the whole change's tests have.
func compareTests(before, after []string, gained map[string]int) growth {
	if squeezed(before) == squeezed(after) {
		return growth{}
	}
	oldOwned, newOwned := owned(before), owned(after)
	oldNames, newNames := map[string]bool{}, map[string]bool{}
	for _, line := range newOwned {
		newNames[line.owner] = true
	}
	left := map[ownedLine]int{}
	for _, line := range oldOwned {
		oldNames[line.owner] = true
		left[line]++
	}
	result := growth{onlyAdds: isSubsequence(oldOwned, newOwned)}
	hasNew := false // A new test may be an old one under another name.
	for _, line := range newOwned {
		switch {
		case left[line] > 0:
			left[line]--
		case line.neutral():
		case line.owner != "" && !oldNames[line.owner]:
			hasNew = true
			name := line.owner[strings.LastIndex(line.owner, "\n")+1:]
			if actsOnOthers().MatchString(name) || strings.Contains(line.text, "autouse") ||
				strings.Contains(line.text, ".only") {
				result.onlyAdds = false
			}
		default:
			result.onlyAdds = false
			redefines := declaration().MatchString(line.text) && slices.Contains(oldOwned, line)
			result.weakened = result.weakened || len(before) > 0 && (redefines || wayOut().MatchString(line.text))
		}
	}
	for line, count := range left {
		moved := gained[line.text] >= 0
		gone := !newNames[line.owner] && line.owner != "" && !hasNew // the counts of tests show that
		renamed := declaration().MatchString(line.text) && (!newNames[line.owner] || line.opensOnly())
		if count > 0 && !line.neutral() && !moved && !gone && !renamed {
			result.weakened = true
		}
	}
	return result
}

// An ownedLine is a line without its indentation, and the names of the declarations that it belongs to.
type ownedLine struct{ text, owner string }

func (l ownedLine) neutral() bool {
	return closer().MatchString(l.text) ||
		importLine().MatchString(l.text) && !strings.HasPrefix(l.text, "return ") &&
			!strings.Contains(strings.TrimSuffix(l.text, ";"), ";")
}

// opensOnly reports whether the line ends where a body begins, so that it holds no part of that body.
func (l ownedLine) opensOnly() bool { return strings.ContainsAny(l.text[len(l.text)-1:], "{:(") }

// owned goes by indentation, which every language's tests have in common.
func owned(lines []string) []ownedLine {
	type block struct {
		indent int
		owner  string
	}
	open, result := []block{{indent: -1}}, make([]ownedLine, len(lines))
	annotated := -1 // the first of the annotations that await their declaration
	for i, line := range lines {
		text, indent := strings.TrimSpace(line), source.Indent(line)
		for top := open[len(open)-1]; text != "" && (indent < top.indent ||
			indent == top.indent && !strings.ContainsAny(text[:1], ")]}{")); top = open[len(open)-1] {
			open = open[:len(open)-1]
		}
		if name := declaration().FindStringSubmatch(text); name != nil {
			open = append(open, block{indent, open[len(open)-1].owner + "\n" + name[1] + name[2]})
			for ; annotated >= 0 && annotated < i; annotated++ {
				result[annotated].owner = open[len(open)-1].owner
			}
			annotated = -1
		} else if annotated < 0 && annotation().MatchString(text) {
			annotated = i
		} else if annotated >= 0 && indent <= source.Indent(lines[annotated]) &&
			!annotation().MatchString(text) && !closer().MatchString(text) {
			annotated = -1
		}
		result[i] = ownedLine{text, open[len(open)-1].owner}
	}
	return result
}

func isSubsequence(before, after []ownedLine) bool {
	before = slices.DeleteFunc(slices.Clone(before), ownedLine.neutral)
	for _, line := range after {
		if len(before) > 0 && before[0] == line {
			before = before[1:]
		}
	}
	return len(before) == 0
}

// squeezed is the same for lines that differ only as a formatter leaves them.
func squeezed(lines []string) string {
	text := strings.Join(strings.Fields(strings.Join(lines, "")), "")
	return strings.NewReplacer("'", `"`, ",)", ")", ",]", "]", ",}", "}", ";", "").Replace(text)
}
