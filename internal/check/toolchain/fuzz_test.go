package toolchain

import (
	"regexp"
	"testing"
	"testing/fstest"
)

// A project's files choose among fixed commands, and put no shell syntax into one.
func FuzzChecks(f *testing.F) {
	words := regexp.MustCompile(`^[\w ./=-]+$`)
	f.Add(`{"packageManager": "pnpm@9; id", "scripts": {"test": "x", "lint": "y"}}`)
	f.Add("[tool.pytest.ini_options]\n[workspace]\n")
	f.Add("test: all\n\tgo test\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"package.json", "pyproject.toml", "setup.cfg", "Cargo.toml", "pom.xml", "Makefile"} {
			for _, check := range Checks(fstest.MapFS{name: {Data: []byte(text)}}) {
				if !words.MatchString(check) {
					t.Errorf("%s with %q gives the check %q", name, text, check)
				}
			}
		}
	})
}
