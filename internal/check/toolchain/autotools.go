package toolchain

import (
	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// automakeTests matches what gives Automake's `make check` something to run.
var automakeTests = lazyregexp.New(`(?m)^\s*(TESTS\s*\+?=|check-local\s*:)`)

// autotoolsChecks also covers a configure script that was written by hand. It builds
// in the tree, since many such projects cannot build anywhere else.
func autotoolsChecks(d projectDir) []Check {
	target := ""
	switch {
	case !d.has("configure.ac") && !d.has("configure"):
	case !d.has("Makefile.am"):
		target = testTarget(makeTargets(d.text("Makefile.in")))
	case automakeTests().MatchString(d.texts(d.find(".", "*.am")...)):
		target = "check"
	}
	if target == "" {
		return nil
	}
	check := Check{Ecosystem: Autotools, Run: "./configure && make && make " + target, program: "make"}
	// The checkout's configure script may be one that git ignores.
	if d.has("configure.ac") && (d.installed.has("autoreconf") || !d.has("configure")) {
		check.Run, check.program = "autoreconf -i && "+check.Run, "autoreconf"
	}
	return []Check{check}
}
