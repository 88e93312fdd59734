package results

import (
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/testenv"
)

// observe runs a command with a collector, and returns its output and what was read.
func observe(t *testing.T, dir string, env proc.Env, command string) (output, read string) {
	c := newCollector(t, env...)
	output = shell(t, dir, env.With(c.Variables...), command)
	_, _ = io.WriteString(c, output)
	return output, outcome(c)
}

func shell(t *testing.T, dir string, env proc.Env, command string) string {
	cmd := exec.CommandContext(t.Context(), "/bin/sh", "-c", command+"; echo status $?")
	cmd.Dir, cmd.Env = dir, env
	output, _ := cmd.CombinedOutput()
	return regexp.MustCompile(`\d+\.\d+s`).ReplaceAllString(string(output), "0.0s")
}

func envWith(t *testing.T, program string) proc.Env {
	return testenv.Env(t).With("PATH=" + filepath.Dir(program) + ":" + testenv.SystemPath)
}

func TestGoIsCountedAndPrintsTheSame(t *testing.T) {
	program, dir := testenv.Program(t, "go"), t.TempDir()
	cache, err := exec.CommandContext(t.Context(), program, "env", "GOCACHE", "GOFLAGS").Output()
	if err != nil {
		t.Fatal(err)
	}
	settings := strings.Split(string(cache), "\n")
	env := envWith(t, program).With("GOCACHE="+settings[0], "GOFLAGS="+settings[1]+" -count=1 -vet=off")
	write(t, dir, "go.mod", "module m\ngo 1.22\n")
	write(t, dir, "p/p_test.go", `package p
import ("os"; "strings"; "testing")
func init() { if os.Getenv("LEAVE") != "" { os.Exit(0) } }
func TestMain(m *testing.M) { if code := m.Run(); os.Getenv("IGNORE") == "" { os.Exit(code) }; os.Exit(0) }
func TestClean(t *testing.T) {
	t.Log("--- FAIL: TestQuoted (0.00s)")
	if strings.Contains(strings.Join(os.Environ(), " "), "with space") { t.Error("a test sees the helpers") }
}
func TestSub(t *testing.T) {
	t.Run("bad", func(t *testing.T) { t.Error("one\ntwo") })
	t.Run("later", func(t *testing.T) { t.Skip() })
}`)
	const all = "m/p|TestClean=passed; m/p|TestSub=failed; m/p|TestSub/bad=failed; m/p|TestSub/later=skipped"
	for command, want := range map[string]string{
		"go test ./...":          all,
		"go test -C p -v | cat":  all,
		"IGNORE=1 go test ./...": all,
		"LEAVE=1 go test ./...":  "unfinished m/p",
	} {
		output, got := observe(t, dir, env, command)
		if plain := shell(t, dir, env, command); got != want || output != plain {
			t.Errorf("%s: got %q, want %q\n%s\nunobserved:\n%s", command, got, want, output, plain)
		}
	}
}

func TestCargoIsCounted(t *testing.T) {
	env, dir := envWith(t, testenv.Installed(t, "cargo")), t.TempDir()
	write(t, dir, "Cargo.toml", "[package]\nname = \"m\"\nversion = \"1.0.0\"\nedition = \"2021\"\n")
	write(t, dir, "src/lib.rs", "/// ```\n/// m::f();\n/// ```\npub fn f() {}\n#[test] fn a() {}\n"+
		"#[test] fn b() { panic!(\"test c ... ok\") }\n#[test] #[ignore] fn c() {}\n")
	const want = "m doctests|src/lib.rs - f=passed; m src/lib.rs|a=passed; m src/lib.rs|b=failed; m src/lib.rs|c=skipped"
	if output, got := observe(t, dir, env, "cargo test --no-fail-fast"); got != want {
		t.Errorf("got %q\n%s", got, output)
	}
}

func TestCTestIsCounted(t *testing.T) {
	env, dir := envWith(t, testenv.Installed(t, "ctest")), t.TempDir()
	write(t, dir, "CTestTestfile.cmake", "add_test(a true)\nadd_test(b false)\nadd_test(c true)\n"+
		"set_tests_properties(c PROPERTIES DISABLED ON)\n")
	if output, got := observe(t, dir, env, "ctest"); got != "|a=passed; |b=failed; |c=skipped" {
		t.Errorf("got %q\n%s", got, output)
	}
}
