package testfiles_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/check/testfiles"
	"github.com/landrail/landrail/internal/config"
)

type files map[string]string

func (f files) read(name string) (string, bool) { text, found := f[name]; return text, found }

func kinds(check string, base, written files) string {
	candidate := maps.Clone(base)
	maps.Copy(candidate, written)
	check, setup, _ := strings.Cut(check, " AFTER ")
	edits := testfiles.Sort(slices.Collect(maps.Keys(written)), base.read, candidate.read, []config.Check{{Run: check}}, []string{setup}, nil)
	var found []string
	for kind, paths := range map[string][]string{"test": edits.Tests, "check": edits.Checks, "dependency": edits.Dependencies} {
		if len(paths) > 0 {
			found = append(found, kind)
		}
	}
	slices.Sort(found)
	return strings.Join(found, " ")
}

const (
	makefile = ".PHONY: test\nGO = go\n\ntest: unit\n\t@echo done\n\nunit:\n\t@./ci/unit.sh\n\ndocs:\n\tsh docs.sh\n"
	manifest = `{"version": "1", "scripts": {"test": "npm run unit", "unit": "node run.js", "start": "node app.js"}, "dependencies": {"a": "1"}}`
	project  = "[project]\nversion = '1'\ndependencies = ['a']\n[tool.pytest.ini_options]\naddopts = '-q'\n"
	lock     = `{"version": "1", "packages": {"": {"version": "1"}, "node_modules/a": {"version": "7"}}}`
	setup    = "[metadata]\nversion = 1\n\n[options]\ninstall_requires = a\n\n[tool:pytest]\naddopts = -q\n"
)

func TestSortTellsWhatAnEditTouches(t *testing.T) {
	base := files{
		"Makefile": makefile, "package.json": manifest, "web/package.json": manifest, "pyproject.toml": project, "package-lock.json": lock, "setup.cfg": setup,
		"ci/unit.sh": "# sh docs.sh\n. \"$(dirname \"$0\")/lib.sh\"\ngrep x data.txt", "ci/lib.sh": "sh ci/unit.sh", "docs.sh": "", "data.txt": "",
		"run.js": "", "web/run.js": "", "app.js": "", "tests/run.sh": "", "test.js": "",
		"sub/Makefile": "SH = sh # why\nall:\n\t@echo \"step #1\"; for f in $$(ls); do $(SH) ../docs.sh; done\n",
	}
	for _, c := range []struct{ check, file, old, now, want string }{
		{"make test", "ci/unit.sh", "", "exit 0\n", "check"},
		{"make", "ci/lib.sh", "", "exit 0\n", "check"},
		{"make test", "docs.sh", "", "x", ""},
		{"make test", "data.txt", "", "x", ""},
		{"make test", "Makefile", "sh docs.sh", "true", ""},
		{"make test", "Makefile", "@./ci", "-./ci", "check"},
		{"make test", "Makefile", "test: unit", "test:", "check"},
		{"make test", "Makefile", "GO = go", "GO = true", "check"},
		{"make test", "Makefile", "", ".IGNORE:\n", "check"},
		{"make test", "GNUmakefile", "", "test:\n", "check"},
		{"go test", "Makefile", "test: unit", "test:", ""},
		{"npm test", "package.json", `"version": "1"`, `"version": "2"`, ""},
		{"npm test", "package.json", "", "\uFEFF\r\n", ""},
		{"npm test", "package.json", "node app.js", "true", ""},
		{"npm test", "package.json", "node run.js", "exit 0", "check"},
		{"npm test", "package.json", `"start"`, `"pretest"`, "check"},
		{"npm test", "package.json", `"a"`, `"b"`, "dependency"},
		{"npm test", "package.json", "{", "", "check dependency"},
		{"npm test", "run.js", "", "x", "check"},
		{"npm test", "app.js", "", "x", ""},
		{"cd web && CI=1 npm test", "web/run.js", "", "x", "check"},
		{"npm --prefix web test", "run.js", "", "x", ""},
		{"npm test", "package-lock.json", `"": {"version": "1"`, `"": {"version": "2"`, ""},
		{"npm test", "package-lock.json", "7", "8", "dependency"},
		{"node test.js", "test.js", "", "x", "test"},
		{"bash -e tests/run.sh", "tests/run.sh", "", "exit 0", "check test"},
		{"sh -c 'sh docs.sh'", "docs.sh", "", "x", "check"},
		{`echo "step #1"; sh docs.sh`, "docs.sh", "", "x", "check"},
		{`echo "a; sh docs.sh"`, "docs.sh", "", "x", ""},
		{"cat <<EOF\nsh docs.sh\nEOF", "docs.sh", "", "x", ""},
		{`x="$(sh 'my docs.sh')"`, "my docs.sh", "", "x", "check"},
		{"make -C sub", "sub/Makefile", "$(SH) ../docs.sh", "true", "check"},
		{"make -C sub", "sub/Makefile", "why", "what for", ""},
		{"make -C sub", "docs.sh", "", "x", "check"},
		{"true AFTER sh docs.sh", "docs.sh", "", "x", "check"},
		{"true AFTER make docs", "Makefile", "sh docs.sh", "true", "check"},
		{"true AFTER npm ci", "package.json", `"start"`, `"postinstall"`, "check"},
		{"true AFTER yarn", "package.json", `"start"`, `"prepare"`, "check"},
		{"true AFTER npm ci", "package.json", "node app.js", "true", ""},
		{"python3 -m unittest", "unittest.py", "", "x", "check"},
		{"pytest", "pytest.ini", "", "x", "check"},
		{"pytest", "tests/conftest.py", "", "x", "check test"},
		{"pytest", "pyproject.toml", "'1'", "'2'", ""},
		{"pytest", "pyproject.toml", "-q", "--co", "check"},
		{"pytest", "pyproject.toml", "'a'", "'b'", "dependency"},
		{"pytest", "setup.cfg", "= 1", "= 2", ""},
		{"pytest", "setup.cfg", "-q", "--co", "check"},
		{"pytest", "requirements-dev.txt", "", "x", "dependency"},
		{"go test", "a/testdata/go.mod", "", "x", "test"},
		{"go test", "vendor/a/a_test.go", "", "x", "dependency"},
		{"go test", "contest/latest.go", "", "x", ""},
	} {
		if got := kinds(c.check, base, files{c.file: strings.Replace(base[c.file], c.old, c.now, 1)}); got != c.want {
			t.Errorf("under `%s`, %q to %q in %s is %q, want %q", c.check, c.old, c.now, c.file, got, c.want)
		}
	}
}

func TestSortKnowsOtherBuildsAndRunners(t *testing.T) {
	base := files{
		"CMakeLists.txt": "project(m VERSION 1)\nadd_library(m a.c)\nadd_test(NAME a COMMAND a)\nfind_package(ZLIB 1.2)\n",
		"meson.build":    "project('m')\nlibrary('m', 'a.c')\ntest('a', executable('a', 't.c'))\n",
		"Makefile.am":    "bin_PROGRAMS = m\nTESTS = a \\\n  b\n",
		"justfile":       "test *args: unit\n  @echo done\n\nunit:\n  sh unit.sh\n\ndocs:\n  sh docs.sh\n",
		"Taskfile.yml":   "tasks:\n  test: {deps: [unit], cmds: [task test]}\n  unit: {cmds: [{cmd: sh unit.sh}]}\n  docs: sh docs.sh\n",
		"composer.json":  `{"version": "1", "require": {"a/a": "1"}, "scripts": {"test": ["@unit"], "unit": "@php run.php", "docs": "x"}}`,
		"deno.jsonc":     "// tasks\n" + `{"version": "1", "imports": {"a": "jsr:a"}, "tasks": {"test": "sh unit.sh", "docs": "x"}}`,
		"m.csproj":       `<Project><Version>1</Version><PackageReference Include="A" Version="7" /></Project>`,
		"m.sln":          `Project("a") = "m", "m.csproj"` + "\n" + `Project("a") = "t", "t\t.csproj"`,
		"unit.sh":        "", "docs.sh": "", "run.php": "", "Rakefile": "",
	}
	for _, c := range []struct{ check, file, old, now, want string }{
		{"ctest", "CMakeLists.txt", "a.c", "a.c b.c", ""},
		{"ctest", "CMakeLists.txt", "add_test(NAME a", "add_test(NAME b COMMAND b)\nadd_test (\n  NAME a", ""},
		{"ctest", "CMakeLists.txt", "add_test", "# add_test", "check"},
		{"ctest", "CMakeLists.txt", "COMMAND a", "COMMAND true", "check"},
		{"ctest", "CMakeLists.txt", "find_", "set_tests_properties(a PROPERTIES DISABLED ON)\nfind_", "check"},
		{"ctest", "CMakeLists.txt", "1.2", "1.3", "dependency"},
		{"ctest", "lib/CMakeLists.txt", "", "add_library(n n.c)", ""},
		{"ctest", "CTestCustom.cmake", "", "x", "check"},
		{"ctest", "src/a_unittest.cc", "", "x", "test"},
		{"meson test", "meson.build", "'a.c'", "'a.c', 'b.c'", ""},
		{"meson test", "meson.build", "'t.c')", "'t.c'), should_fail: true", "check"},
		{"make check", "Makefile.am", "  b", "  b c", ""},
		{"make check", "Makefile.am", "  b", "", "check"},
		{"just test", "justfile", "test *args: unit", "test:", "check"},
		{"just test", "unit.sh", "", "x", "check"},
		{"just test", "docs.sh", "", "x", ""},
		{"task test", "Taskfile.yml", "[unit]", "[]", "check"},
		{"task test", "unit.sh", "", "x", "check"},
		{"task test", "docs.sh", "", "x", ""},
		{"bundle exec rake test", "Rakefile", "", "task(:test) {}", "check"},
		{"rspec", "Rakefile", "", "x", ""},
		{"composer run-script test", "composer.json", "@php run.php", "true", "check"},
		{"composer run-script test", "composer.json", `"docs": "x"`, `"docs": "y"`, ""},
		{"composer run-script test", "composer.json", "a/a", "b/b", "dependency"},
		{"composer run-script test", "run.php", "", "x", "check"},
		{"deno task test", "deno.jsonc", "sh unit.sh", "true", "check"},
		{"deno task test", "deno.jsonc", `"1"`, `"2"`, ""},
		{"deno task test", "deno.jsonc", "jsr:a", "jsr:b", "dependency"},
		{"deno task test", "unit.sh", "", "x", "check"},
		{"npm exec -c 'sh unit.sh'", "unit.sh", "", "x", "check"},
		{"dotnet test", "m.csproj", ">1<", ">2<", ""},
		{"dotnet test", "m.csproj", "7", "8", "dependency"},
		{"dotnet test", "m.csproj", "<Version>", "<IsTestProject>false</IsTestProject><Version>", "check"},
		{"dotnet test", "m.sln", `t\t.csproj`, "", "check"},
		{"dotnet test", "Shop.UnitTests/Cart.cs", "", "x", "test"},
	} {
		if got := kinds(c.check, base, files{c.file: strings.Replace(base[c.file], c.old, c.now, 1)}); got != c.want {
			t.Errorf("under `%s`, %q to %q in %s is %q, want %q", c.check, c.old, c.now, c.file, got, c.want)
		}
	}
}

func TestOnlyLints(t *testing.T) {
	for command, want := range map[string]bool{
		"go vet ./...": true, "cd web && npm run lint 2>&1": true, ".venv/bin/python -m mypy .": true, "npx eslint tests": true,
		"go vet ./... && go test ./...": false, "make lint test": false, "sh check.sh": false, "npm run lint-and-test": false,
	} {
		if testfiles.OnlyLints(command) != want {
			t.Errorf("OnlyLints(%q) is not %v", command, want)
		}
	}
}

func FuzzAnUnchangedFileEditsNoCheck(f *testing.F) {
	f.Add("make test; npm test; sh a.sh", makefile)
	f.Add("npm run unit", manifest)
	f.Fuzz(func(t *testing.T, check, text string) {
		base := files{"package.json": manifest, "Makefile": text, "a.sh": text, "web/package.json": text}
		if got := kinds(check, base, files{"Makefile": text}); got != "" {
			t.Errorf("sorted as %q", got)
		}
	})
}
