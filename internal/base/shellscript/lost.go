package shellscript

import (
	"regexp"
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
		`(not found|not available|unavailable|missing|can.?t find|cannot find).*\bskip`,
		`\bskip.*(not found|not available|unavailable|missing)`,
	}, "|") + `).*$`)
})

// LostProgramLine returns the first line of output that says that a program is missing, or "".
func LostProgramLine(output string) string { return strings.TrimSpace(lostWords().FindString(output)) }
