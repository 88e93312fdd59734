// Package probe gets each test's result from pytest, unittest, node --test, jest, vitest and mocha, however a check
// starts them. Python and Node load a helper file at start-up, which listens to the runner and writes a report.
//
// The helpers run in the tests' own process, where the code under test could forge a report.
package probe

import (
	"embed"
	"io/fs"
	"path/filepath"
	"strings"
)

// reportsVariable tells the helpers where to write.
const reportsVariable = "LANDRAIL_PROBE_REPORTS"

//go:embed helpers/*.py helpers/*.cjs
var embedded embed.FS

// Files returns the helper files, which belong together in one folder that the check can read.
func Files() fs.FS {
	files, _ := fs.Sub(embedded, "helpers") // Only an invalid name fails.
	return files
}

// Env returns the variables that load the helpers, as NAME=value. They extend the values that getenv gives.
// helpers is the folder of Files, and reports is an empty folder that the check can write.
func Env(getenv func(string) string, helpers, reports string) []string {
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(helpers, "landrail-probe.cjs"))
	env := []string{
		reportsVariable + "=" + reports,
		"NODE_OPTIONS=" + strings.TrimSpace(getenv("NODE_OPTIONS")+` --require "`+quoted+`"`),
	}
	// PYTHONPATH cannot hold a folder with a colon in its name.
	if strings.Contains(helpers, ":") {
		return env
	}
	// An empty entry would put the working directory on Python's path.
	if own := getenv("PYTHONPATH"); own != "" {
		return append(env, "PYTHONPATH="+helpers+":"+own)
	}
	return append(env, "PYTHONPATH="+helpers)
}
