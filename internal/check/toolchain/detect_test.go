package toolchain

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func (f files) fs() fstest.MapFS {
	root := fstest.MapFS{}
	for name, content := range f {
		root[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return root
}

func TestChecks(t *testing.T) {
	t.Parallel()
	const (
		tested   = `{"scripts": {"test": "jest"}}`
		unittest = "import unittest\nclass TestA(unittest.TestCase):\n  def test_a(self): pass\n"
	)
	for _, c := range []struct {
		project files
		want    string
	}{
		{files{"README": ""}, ""},
		{files{"go.mod": "", "Makefile": "test:\n"}, "go vet ./...; go test ./..."},
		{files{"go.work": ""}, "go vet work; go test work"},
		{files{"go.mod": "", "package.json": tested, "scripts/test_x.py": unittest}, "go vet ./...; go test ./...; npm test"},
		{files{"package.json": `{"scripts": {"test": "a", "typecheck": "b", "lint": "c", "build": "d"}}`}, "npm run lint; npm run typecheck; npm test"},
		{files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, ""},
		{files{"package.json": tested, "pnpm-lock.yaml": ""}, "pnpm test"},
		{files{"package.json": tested, "yarn.lock": ""}, "yarn test"},
		{files{"package.json": `{"packageManager": "pnpm@9.0.0", "scripts": {"test": "a"}}`, "yarn.lock": ""}, "pnpm test"},
		{files{"package.json": `{"packageManager": "touch x;@1", "scripts": {"test": "a"}}`}, "npm test"},
		{files{"package.json": "{"}, ""},
		{files{"pyproject.toml": "[tool.pytest.ini_options]"}, ""},
		{files{"pyproject.toml": "[tool.pytest.ini_options]", "a/test_a.py": "def test(): pass"}, "python3 -m pytest"},
		{files{"tests/test_a.py": unittest, "tests/test_b.py": "def test_b(): pass\n"}, "python3 -m pytest"},
		{files{"a_test.py": unittest}, "python3 -m unittest discover -p '*_test.py'"},
		{files{"test_a.py": unittest, "my env/pyvenv.cfg": "", "my env/bin/pytest": ""}, "'my env/bin/python' -m pytest"},
		{files{"test_a.py": unittest, ".venv/pyvenv.cfg": "", ".venv/lib/test_b.py": "import pytest\n"}, ".venv/bin/python -m unittest"},
		{files{"tests/test_a.py": unittest, "tests/__init__.py": ""}, "python3 -m unittest"},
		{files{"tests/test_a.py": unittest}, "python3 -m unittest discover -s tests"},
		{files{"Cargo.toml": "[package]\n"}, "cargo test"},
		{files{"Cargo.toml": "[package]\n[workspace]\n"}, "cargo test --workspace"},
		{files{"Makefile": "check:\n\tx\nall test: a\n"}, "make test"},
		{files{"Makefile": "test := 1\ntest ::= 1\n.PHONY: test\n# test:\n\ttest: x\nunit-test:\ncheck::\n"}, "make check"},
	} {
		saved := files{}
		for name, content := range c.project {
			saved[name] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
		}
		for _, project := range []files{c.project, saved} {
			if got := strings.Join(Checks(project.fs()), "; "); got != c.want {
				t.Errorf("%q: got %q, want %q", project, got, c.want)
			}
		}
	}
}

func TestDependencies(t *testing.T) {
	t.Parallel()
	got := Dependencies(files{
		"node_modules/a/package.json": "", "node_modules/a/node_modules/b/x": "",
		"packages/@acme/ui/package.json": "", "packages/@acme/ui/node_modules/c/x": "",
		".venv/pyvenv.cfg": "", "api/env/pyvenv.cfg": "", "venv/notes": "",
		"fixtures/node_modules/x": "", ".git/x/pyvenv.cfg": "", "testdata/venv/pyvenv.cfg": "",
	}.fs())
	if diff := cmp.Diff([]string{".venv", "api/env", "node_modules", "packages/@acme/ui/node_modules"}, got); diff != "" {
		t.Error(diff)
	}
}
