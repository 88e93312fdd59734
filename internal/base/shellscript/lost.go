package shellscript

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// lostWords is how shells and hook managers say that a program is missing.
var lostWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^.*(` + strings.Join([]string{
		`command not found`,
		`: (line )?\d+: \S+: not found[ \r]*$`,
		`^(/usr/bin/)?env: .*no such file`,
		`: (line )?\d+: \S+: no such file or directory[ \r]*$`,
		`(can.?t|cannot|could not|couldn.t|unable to) (find|locate) .*\bPATH\b`,
		`not found (in|on) (your |the )?\$?PATH\b`,
		`\b(not|n't) installed\b`,
		`\bno module named\b`,
		`(not found|not available|unavailable|[^\d ] +missing|^missing|can.?t find|cannot find).*\bskip`,
		`\bskip.*(not found|not available|unavailable|[^\d ] +missing)`,
	}, "|") + `).*$`)
})

// LostProgramLine returns the first line of output that says that a program is missing, or "".
func LostProgramLine(output string) string {
	for _, line := range lostWords().FindAllString(output, -1) {
		line = strings.TrimSpace(line)
		passed := func(mark string) bool { return strings.HasPrefix(line, mark) }
		if !slices.ContainsFunc([]string{"ok ", "✓", "✔", "--- PASS", "=== RUN"}, passed) { // A test may be named so.
			return line
		}
	}
	return ""
}
