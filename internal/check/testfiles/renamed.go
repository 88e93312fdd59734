package testfiles

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var (
	wholeWord    = lazyregexp.New(`\w+`)
	declaredName = lazyregexp.New(
		`\b(?:(?:def|fn|func|function|class|type|struct|enum|trait|interface|const) (?:\([^)]*\) )?|exports\.)([A-Za-z_]\w*)`,
	)
)

// followsRenames reports whether the tests changed, and only in that they use the new names of what the code renamed.
// They then ask what they asked before, and the old tests have nothing to add.
func followsRenames(files []versions) bool {
	was, is := map[string]bool{}, map[string]bool{}
	declare := func(names map[string]bool, lines []string) {
		for _, match := range declaredName().FindAllStringSubmatch(strings.Join(lines, "\n"), -1) {
			names[match[1]] = true
		}
	}
	for _, v := range files {
		if v.isTest && (!v.known || !v.had || !v.has) {
			return false
		}
	}
	if !slices.ContainsFunc(files, func(v versions) bool { return v.isTest || len(v.after.TestLines()) > 0 }) {
		return false
	}
	for _, v := range files {
		if !v.isTest && v.known {
			declare(was, v.before.CodeLines())
			declare(is, v.after.CodeLines())
		}
	}
	renamed := map[string]string{}
	for _, v := range files {
		oldLines, newLines := v.testLines()
		before, after := strings.Join(oldLines, "\n"), strings.Join(newLines, "\n")
		if wholeWord().ReplaceAllString(before, "x") != wholeWord().ReplaceAllString(after, "x") {
			return false
		}
		newWords := wholeWord().FindAllString(after, -1)
		for i, old := range wholeWord().FindAllString(before, -1) {
			now := newWords[i]
			if old == now {
				continue
			}
			if !was[old] || is[old] || was[now] || !is[now] || renamed[old] != "" && renamed[old] != now {
				return false
			}
			renamed[old] = now
		}
	}
	return len(renamed) > 0
}
