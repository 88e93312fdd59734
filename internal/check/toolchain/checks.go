package toolchain

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// Checks returns the shell commands that test the project at root. It starts
// no program.
func Checks(root fs.FS) []string {
	checks := slices.Concat(goChecks(root), nodeChecks(root), pythonChecks(root), cargoChecks(root), javaChecks(root))
	if len(checks) == 0 {
		return makeChecks(root)
	}
	return checks
}

func goChecks(root fs.FS) []string {
	switch {
	case isFile(root, "go.mod"):
		return []string{"go vet ./...", "go test ./..."}
	case isFile(root, "go.work"): // ./... matches nothing outside a module
		return []string{"go vet work", "go test work"}
	default:
		return nil
	}
}

func nodeChecks(root fs.FS) []string {
	var manifest struct {
		PackageManager string `json:"packageManager"`
		Scripts        struct {
			Lint      string `json:"lint"`
			Typecheck string `json:"typecheck"`
			TypeCheck string `json:"type-check"`
			Test      string `json:"test"`
		} `json:"scripts"`
	}
	if json.Unmarshal([]byte(readText(root, "package.json")), &manifest) != nil {
		return nil
	}
	manager, scripts := nodeManager(root, manifest.PackageManager), manifest.Scripts
	var checks []string
	for _, script := range [][2]string{
		{"lint", scripts.Lint},
		{"typecheck", scripts.Typecheck},
		{"type-check", scripts.TypeCheck},
	} {
		if strings.TrimSpace(script[1]) != "" {
			checks = append(checks, manager+" run "+script[0])
		}
	}
	if strings.TrimSpace(scripts.Test) != "" && !strings.Contains(scripts.Test, "no test specified") {
		checks = append(checks, manager+" test")
	}
	return checks
}

func nodeManager(root fs.FS, declared string) string {
	// The field is the repository's text, and the result goes to a shell.
	if name, _, _ := strings.Cut(declared, "@"); slices.Contains([]string{"npm", "pnpm", "yarn"}, name) {
		return name
	}
	switch {
	case isFile(root, "pnpm-lock.yaml"):
		return "pnpm"
	case isFile(root, "yarn.lock"):
		return "yarn"
	default:
		return "npm"
	}
}

func pythonChecks(root fs.FS) []string {
	p := survey(root)
	if len(p.pythonTests) == 0 {
		return nil
	}
	python := "python3"
	if venv := p.venv(); venv != "" {
		python = shellescape.Quote(path.Join(venv, "bin", "python"))
	}
	first := p.pythonTests[0]
	dir, _, nested := strings.Cut(first, "/")
	switch {
	case declaresPytest(root, p.venv()):
		return []string{python + " -m pytest"}
	case nested && dir != "tests" && dir != "test" && !isFile(root, path.Join(dir, "__init__.py")):
		return nil // some tool's own tests, in a project of another kind
	case slices.ContainsFunc(p.pythonTests, func(name string) bool { return needsPytest(root, name) }):
		return []string{python + " -m pytest"}
	case !nested || isPackage(root, path.Dir(first)):
		return []string{python + " -m unittest"}
	default: // discovery enters only packages, and would find no test
		return []string{python + " -m unittest discover -s " + shellescape.Quote(path.Dir(first))}
	}
}

func declaresPytest(root fs.FS, venv string) bool {
	if slices.ContainsFunc([]string{"pytest.ini", "conftest.py", "tests/conftest.py", path.Join(venv, "bin/pytest")},
		func(name string) bool { return isFile(root, name) }) {
		return true
	}
	requirements, _ := fs.Glob(root, "*requirements*.txt")
	return slices.ContainsFunc(append(requirements, "pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "Pipfile"),
		func(name string) bool { return strings.Contains(readText(root, name), "pytest") })
}

var pytestStyle = lazyregexp.New(`(?m)^((async )?def test|import pytest|from pytest |class Test\w*:)`)

// needsPytest reports whether unittest would pass over tests in the file.
func needsPytest(root fs.FS, name string) bool {
	return !strings.HasPrefix(path.Base(name), "test") || pytestStyle().MatchString(readText(root, name))
}

func isPackage(root fs.FS, dir string) bool {
	return dir == "." || isFile(root, path.Join(dir, "__init__.py")) && isPackage(root, path.Dir(dir))
}

var cargoWorkspace = lazyregexp.New(`(?m)^\s*\[workspace[\].]`)

func cargoChecks(root fs.FS) []string {
	switch manifest := readText(root, "Cargo.toml"); {
	case manifest == "":
		return nil
	case cargoWorkspace().MatchString(manifest) && !strings.Contains(manifest, "default-members"):
		return []string{"cargo test --workspace"} // otherwise a root package is tested alone
	default:
		return []string{"cargo test"}
	}
}

// makeRule captures a rule's targets, and does not match an assignment.
var makeRule = lazyregexp.New(`(?m)^([^\s:=#][^:=#\n]*)::?(?:[^:=]|$)`)

func makeChecks(root fs.FS) []string {
	var targets []string
	makefile := cmp.Or(readText(root, "GNUmakefile"), readText(root, "makefile"), readText(root, "Makefile"))
	for _, rule := range makeRule().FindAllStringSubmatch(makefile, -1) {
		targets = append(targets, strings.Fields(rule[1])...)
	}
	for _, target := range []string{"test", "check"} {
		if slices.Contains(targets, target) {
			return []string{"make " + target}
		}
	}
	return nil
}
