package script

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")

// recipe runs a page's shell block as it is printed, and fails at its first failing line.
func recipe(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 2, "recipe PAGE TEXT")
	page := ts.ReadFile(filepath.Join(worldOf(ts).area, "..", "..", args[0]))
	for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
		if strings.Contains(block[1], args[1]) {
			ts.Check(ts.Exec("sh", "-ec", block[1]))
			return
		}
	}
	ts.Fatalf("%s has no shell block with %q", args[0], args[1])
}
