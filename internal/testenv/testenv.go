// Package testenv finds the outside programs that tests need and builds the
// clean environment that they run in.
package testenv

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/landrail/landrail/internal/base/proc"
)

const (
	// toolsVariable names the folder that .ci/install-tools filled.
	toolsVariable = "LANDRAIL_TEST_TOOLS"
	// strictVariable, when set, turns a skip for something missing into a failure.
	strictVariable = "LANDRAIL_TEST_STRICT"
)

// SystemPath is a PATH that holds the system's programs and nobody's own.
const SystemPath = "/usr/bin:/bin"

// A Skipper is the part of a test that Missing needs.
type Skipper interface {
	Skip(args ...any)
	Fatal(args ...any)
}

// Missing skips the test for want of what, or fails it in CI.
func Missing(t Skipper, what string) {
	if os.Getenv(strictVariable) != "" {
		t.Fatal("missing: " + what)
	}
	t.Skip("needs " + what)
}

// Program returns the path of a toolchain or system program on PATH.
// Like the other functions that find a program, it skips the test under -short, unless the program is git.
func Program(t Skipper, name string) string {
	if name != "git" {
		Slow(t)
	}
	path, err := proc.Env(os.Environ()).LookPath(name)
	if err != nil {
		Missing(t, name+" on PATH")
	}
	return path
}

// Installed returns the path of a program that .ci/install-tools installed.
// It never looks on PATH, so a test cannot start a person's own agent CLI.
func Installed(t Skipper, name string) string {
	Slow(t)
	if tools := os.Getenv(toolsVariable); tools != "" {
		env := proc.Env{"PATH=" + filepath.Join(tools, "npm", "bin") + ":" + filepath.Join(tools, "conda", "bin")}
		if path, err := env.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, name+": run .ci/install-tools DIR and set "+toolsVariable+"=DIR")
	return ""
}

// Library returns the folder of an npm package that .ci/install-tools installed.
func Library(t Skipper, name string) string {
	Slow(t)
	dir := filepath.Join(os.Getenv(toolsVariable), "npm", "lib", "node_modules", name)
	if _, err := os.Stat(dir); err != nil {
		Missing(t, name+": run .ci/install-tools DIR and set "+toolsVariable+"=DIR")
	}
	return dir
}

// Recent returns the path of a program that .ci/install-tools installed in a
// later version than the system's.
func Recent(t Skipper, name string) string {
	Slow(t)
	path, err := proc.Env{"PATH=" + filepath.Join(os.Getenv(toolsVariable), "recent", "bin")}.LookPath(name)
	if err != nil {
		Missing(t, "a recent "+name+": run .ci/install-tools DIR and set "+toolsVariable+"=DIR")
	}
	return path
}

// Env returns a clean environment with a scratch HOME and a git identity.
func Env(t testing.TB) proc.Env {
	t.Helper()
	home := t.TempDir()
	identity := "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(identity), 0o600); err != nil {
		t.Fatal(err)
	}
	return proc.Env{"HOME=" + home, "PATH=" + SystemPath, "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1"}
}
