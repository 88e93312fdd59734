package detect

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/landrail/landrail/internal/check/projects"
	"github.com/landrail/landrail/internal/config"
)

type files map[string]string

// detect runs detection on a machine that has every program but flake8.
func (f files) detect(goal string) (projects.Layout, []config.Check) {
	content := fstest.MapFS{}
	r := Repository{Files: content, Goal: goal, Installed: func(program string) bool { return program != "flake8" }}
	r.Excluded = func(file string) bool { return strings.HasSuffix(file, ".pem") }
	for _, name := range slices.Sorted(maps.Keys(f)) {
		content[name] = &fstest.MapFile{Data: []byte(f[name])}
		r.Add(name)
	}
	return r.Detect()
}

// onWindows returns the files as an editor there may save them.
func (f files) onWindows() files {
	saved := files{}
	for name, text := range f {
		saved[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	return saved
}

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func module(dir, rest string) files {
	prefix := strings.TrimPrefix(dir+"/", "./")
	return files{prefix + "go.mod": "module example.com/" + dir + "\n" + rest, prefix + "a.go": "package a\n"}
}

func npm(name, test, rest string) string {
	return fmt.Sprintf(`{"name": %q, "scripts": {"test": %q}%s}`, name, test, rest)
}

const unittest = "import unittest\nclass T(unittest.TestCase):\n  def test_a(self): pass\n"

func TestWhichProjectsAChangeRuns(t *testing.T) {
	t.Parallel()
	goModules := module(".", "").with(module("a", "replace example.com/b => ../b\n")).
		with(module("b", "replace (\n\texample.com/c v1.0.0 => ../c // ours\n)\n")).with(module("c", "")).
		with(module("d", "replace example.com/top => ../\n")).with(module("examples/x", "replace example.com/c => ../../c\n")).
		with(module("testdata/m", "")).with(module("vendor/v", "")).with(module("templates/t", ""))
	goWork := module("a", "").with(module("b", "")).with(module("c", "")).
		with(files{"go.work": "go 1.22\nuse (\n./a\n./b\n./c\n)\n", "a/a.go": "package a\nimport _ \"example.com/b/sub\"\n"})
	members := files{
		"packages/ui/package.json":    npm("@x/ui", "jest", `, "dependencies": {"@x/core": "workspace:*"}`),
		"packages/core/package.json":  npm("@x/core", "jest", ""),
		"packages/other/package.json": npm("other", "node t.js", ""),
	}
	workspace := func(test string) files {
		return members.with(files{"package.json": npm("root", test, `, "workspaces": ["packages/*"]`)})
	}
	crates := files{
		"Cargo.toml": "[workspace]\nmembers = [\"crates/*\"]\nexclude = [\"tool\"]\n", "crates/a/Cargo.toml": "[package]\nname = \"a\"\n",
		"tool/Cargo.toml": "[package]\nname = \"tool\"\n[dependencies]\na = { path = \"../crates/a\" }\n",
	}
	python := files{
		"api/pyproject.toml": "[project]\nname = \"api\"\ndependencies = [\"my-lib>=1\"]\n", "api/test_a.py": unittest,
		"lib/pyproject.toml": "[project]\nname = \"my_lib\"\n", "lib/test_a.py": unittest,
		"job/requirements.txt": "-e ../api\n", "job/test_a.py": unittest,
	}
	for _, c := range []struct {
		name          string
		repository    files
		changed, want string
	}{
		{"a module alone", goModules, "a/a.go", "a"},
		{"dependents at any distance, and no example", goModules, "c/a.go", "a b c"},
		{"the root and what replaces it", goModules, "a.go", ". d"},
		{"a shared fixture", goModules, "testdata/m/a.go", ". d"},
		{"a shared setting", goModules, "config/app.yaml", ". a b c d"},
		{"prose", goModules, "README.md", "."},
		{"an example", goModules, "examples/x/a.go", ". examples/x"},
		{"an import that only go.work resolves", goWork, "b/a.go", "a b"},
		{"go.work itself", goWork, "go.work", "a b c"},
		{"a file of no project", python, "schema.sql", "api job lib"},
		{"Python by name and by path", python, "lib/x.py", "api job lib"},
		{"a Python leaf", python, "job/x.py", "job"},
		{"Python with no manifest beside Node", files{"package.json": npm("a", "jest", ""), "server/test_a.py": unittest}, "server/x.py", ". server"},
		{"members under a root with no tests", workspace(""), "packages/core/a.js", "packages/core packages/ui"},
		{"a workspace's lock file", workspace(""), "yarn.lock", "packages/core packages/other packages/ui"},
		{"npm runs the members", workspace("npm test --workspaces"), "packages/core/a.js", "."},
		{"pnpm runs the members", workspace("pnpm -r run test"), "packages/core/a.js", "."},
		{"Yarn runs the members", workspace("yarn workspaces foreach -A run test"), "packages/core/a.js", "."},
		{"Turborepo runs the members", workspace("turbo run build test"), "packages/core/a.js", "."},
		{"the root only builds the members", workspace("pnpm -r build && node t.js"), "packages/ui/a.js", ". packages/ui"},
		{"a filter takes a member", workspace("pnpm --filter '@x/*' test"), "packages/ui/a.js", ". packages/other"},
		{"the root enters a member", workspace("cd packages/other && npm test"), "packages/core/a.js", ". packages/core packages/ui"},
		{"Jest collects those that use it", workspace("jest"), "packages/other/a.js", ". packages/other"},
		{"Jest is kept to one folder", workspace("jest src"), "packages/ui/a.js", ". packages/ui"},
		{"a member crate and its outside user", crates, "crates/a/lib.rs", ". tool"},
		{"a crate outside the workspace", crates, "tool/main.rs", ". tool"},
		{"Maven modules", files{"pom.xml": "<module>a</module>", "a/pom.xml": "<project/>", "b/pom.xml": "<project/>"}, "b/A.java", ". b"},
		{"deep down", module("a/b/c/d/e/f/g", ""), "a/b/c/d/e/f/g/a.go", "a/b/c/d/e/f/g"},
	} {
		for _, repository := range []files{c.repository, c.repository.onWindows()} {
			layout, checks := repository.detect("")
			var dirs []string
			for _, p := range layout.Affected([]string{c.changed}) {
				if slices.ContainsFunc(checks, p.Owns) {
					dirs = append(dirs, p.Dir)
				}
			}
			if got := strings.Join(slices.Sorted(slices.Values(dirs)), " "); got != c.want {
				t.Errorf("%s: a change to %s runs %q, want %q", c.name, c.changed, got, c.want)
			}
		}
	}
}

func TestWhatTheFirstBaselineRuns(t *testing.T) {
	t.Parallel()
	many := module("lib", "")
	for dir := range strings.FieldsSeq("a b c d e") {
		many = many.with(module(dir, "replace example.com/lib => ../lib\n"))
	}
	uninstalled := files{"web/package.json": npm("web", "jest", `, "devDependencies": {"jest": "1"}`)}
	for _, c := range []struct {
		repository files
		goal, want string
	}{
		{module(".", "").with(module("a", "")), "", ". a"},
		{module(".", "").with(many), "", "."},
		{module(".", "").with(many), "fix a/a.go", ". a"},
		{module(".", "").with(many).with(files{"c/testdata/key.pem": ""}), "", ". c"},
		{module("a", "").with(module("b", "")).with(module("examples/c", "")).with(uninstalled), "", "a b"},
		{many, "", "lib"},
		{uninstalled, "", "web"},
	} {
		layout, checks := c.repository.detect(c.goal)
		var dirs []string
		for _, check := range checks {
			if layout.RunsAtOnce(check) {
				dirs = append(dirs, check.Folder())
			}
		}
		if got := strings.Join(slices.Compact(dirs), " "); got != c.want {
			t.Errorf("%q: got %q, want %q", c.repository, got, c.want)
		}
	}
}

func TestARootThatOnlyRunsItsMembersDoesNotTestOneWithNoTests(t *testing.T) {
	t.Parallel()
	for test, want := range map[string]bool{
		"npm test --workspaces --if-present": false,
		"turbo run test":                     false,
		"pnpm -r test":                       false,
		"cd packages/a && npm test":          false,
		"pnpm -r test && jest":               true,
		"jest":                               true,
	} {
		layout, checks := files{
			"package.json":                      npm("root", test, `, "workspaces": ["packages/*"]`),
			"packages/a/package.json":           npm("a", "node t.js", `, "dependencies": {"used": "*"}`),
			"packages/used/package.json":        `{"name": "used"}`,
			"packages/bare/package.json":        `{"name": "bare"}`,
			"packages/placeholder/package.json": npm("placeholder", "echo none", ""),
		}.detect("")
		coverage := layout.Coverage(checks, checks, nil)
		for member, covered := range map[string]bool{"a": true, "used": true, "bare": want, "placeholder": want} {
			if got := coverage.Covers("packages/" + member + "/i.js"); got != covered {
				t.Errorf("with %q, %s is covered: %v, want %v", test, member, got, covered)
			}
		}
	}
}

func workflow(commands ...string) files {
	text := []byte("on: [push]\njobs:\n  test:\n    steps:\n")
	for _, command := range commands {
		text = fmt.Appendf(text, "      - run: %q\n", command)
	}
	return files{".github/workflows/ci.yml": string(text)}
}

func TestWhatCIAddsAndDrops(t *testing.T) {
	t.Parallel()
	scripts := func(pairs string) files { return files{"package.json": `{"scripts": {` + pairs + `}}`} }
	linted := scripts(`"test": "jest", "lint": "eslint ."`)
	python := files{"pyproject.toml": "[project]\n", "test_a.py": unittest, "pkg/__init__.py": ""}
	makefile := func(text string) files { return module(".", "").with(files{"Makefile": text}) }
	const usualGo = "go vet ./...? go test ./..."
	for _, c := range []struct {
		name       string
		repository files
		want       string // A question mark follows an optional check.
	}{
		{"no CI", linted, "npm run lint? npm test"},
		{"a lint that CI runs", linted.with(workflow("npm run lint", "npm test")), "npm run lint? npm test"},
		{"a lint that CI never runs", linted.with(workflow("npm ci", "npm test")), "npm test"},
		{"CI that shows nothing", linted.with(workflow("./ci.sh")), "npm run lint? npm test"},
		{"only CI names the tests", scripts(`"test:unit": "jest"`).with(workflow("npm run test:unit")), "npm run test:unit"},
		{"GitLab", scripts(`"test:unit": "jest"`).with(files{".gitlab-ci.yml": "unit:\n  script:\n    - npm run test:unit\n"}), "npm run test:unit"},
		{"tests that need a browser", scripts(`"test": "run-s test:*", "test:unit": "jest", "test:e2e": "playwright test"`).with(workflow("npm run test:unit", "npm run test:e2e")), "npm run test:unit"},
		{"more tests", scripts(`"test": "jest", "test:types": "tsd"`).with(workflow("npm test", "npm run test:types")), "npm run test:types? npm test"},
		{"the same tests with coverage", scripts(`"test": "mocha", "test-ci": "nyc npm test"`).with(workflow("npm run test-ci")), "npm test"},
		{"a script that ships", scripts(`"test": "jest", "test:x": "npm run y", "y": "npm publish"`).with(workflow("npm run test:x", "npm run y")), "npm test"},
		{"a release workflow", scripts(`"test": "jest", "test:types": "tsd"`).with(files{".github/workflows/r.yml": "on: {push: {tags: [v1]}}\njobs: {a: {steps: [{run: npm run test:types}]}}\n"}), "npm test"},
		{"make that only wraps", makefile("GO ?= go\ntest:\n\t@$(GO) test -race ./...\n").with(workflow("make test")), usualGo},
		{"make that does more", makefile("test:\n\tgo test -tags=sql ./...\n").with(workflow("make test")), "go vet ./...? make test? go test ./..."},
		{"make that installs", makefile("test: tools\n\t./t.sh\ntools:\n\tgo install x@latest\n").with(workflow("make test")), usualGo},
		{"a linter behind make", makefile("lint:\n\tgolangci-lint run --fix\n").with(workflow("make lint")), "golangci-lint run? " + usualGo},
		{"Python's linters", python.with(workflow("pip install black", "uv run ruff check pkg /etc '$(x)' --fix", "flake8")), "ruff check --no-fix pkg? python3 -m unittest"},
		{"a step that may fail", python.with(files{".github/workflows/a.yml": "on: push\njobs: {a: {steps: [{run: mypy, continue-on-error: true}]}}\n"}), "python3 -m unittest"},
		{"Clippy", files{"Cargo.toml": "[package]\n"}.with(workflow("cargo +${{ matrix.rust }} clippy -- -D warnings")), "cargo clippy -- -D warnings? cargo test"},
	} {
		for _, repository := range []files{c.repository, c.repository.onWindows()} {
			_, checks := repository.detect("")
			var shown []string
			for _, check := range checks {
				shown = append(shown, check.Run+map[bool]string{true: "?"}[check.Optional])
			}
			if got := strings.Join(shown, " "); got != c.want {
				t.Errorf("%s: got %q, want %q", c.name, got, c.want)
			}
		}
	}
}

func TestOnlyCIsMainSuiteStandsInForTheUsualTests(t *testing.T) {
	t.Parallel()
	manifest := files{"package.json": `{"scripts": {"test": "a", "test:unit": "b", "test:types": "c", "test:docs": "d"}}`}
	for ci, want := range map[string]bool{
		"npm run test:unit":           true,
		"npm run test:unit; npm test": false,
		"npm run test:types":          false,
		"npm run test:docs":           false,
	} {
		_, checks := manifest.with(workflow(ci)).detect("")
		if usual := checks[len(checks)-1]; usual.Run != "npm test" || usual.Optional || usual.Fallback != want {
			t.Errorf("with %q in CI, the last check is %+v", ci, usual)
		}
	}
}

func TestAModuleOutsideTheWorkspaceIsTestedWithoutIt(t *testing.T) {
	t.Parallel()
	_, checks := module("a", "").with(module("b", "")).with(files{"go.work": "use ./a\n"}).detect("")
	if got := checks[1].Run + "; " + checks[3].Run; got != "go test ./...; GOWORK=off go test ./..." {
		t.Errorf("got %q", got)
	}
}

// FuzzDetect holds that no text of a CI file becomes a part of a check.
func FuzzDetect(f *testing.F) {
	f.Add(workflow("npm run test:unit; make lint MARK", "ruff check MARK")[".github/workflows/ci.yml"], "lint: a\n\t$(X) b\n")
	f.Add("a: &a {run: 'cd ../..; npm -C / t'}\nb: [*a]\n", "X = $(X)\ntest:\n\t$(MAKE) test\n")
	f.Fuzz(func(t *testing.T, ci, manifest string) {
		repository := files{".github/workflows/ci.yml": ci, "package.json": `{"scripts": {"test:unit": "jest"}}`}
		for name := range strings.FieldsSeq("Makefile justfile Taskfile.yml go.work a/go.mod a/a.go b/Cargo.toml c/package.json") {
			repository[name] = strings.ReplaceAll(manifest, "MARK", "")
		}
		_, checks := repository.with(files{"setup.py": "", "test_a.py": unittest}).detect("")
		for _, check := range checks {
			if strings.Contains(check.Run, "MARK") {
				t.Errorf("the check %q has text from the workflow", check.Run)
			}
		}
	})
}
