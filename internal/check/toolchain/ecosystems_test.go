package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/testenv"
)

// link puts programs that .ci/install-tools installed on PATH, each under its name up to a dash.
func (m *machine) link(programs ...string) {
	for _, program := range programs {
		name, _, _ := strings.Cut(program, "-")
		m.write(m.home, files{"bin/" + name: "-> " + testenv.Installed(m, program)})
	}
	m.prependPath("~/bin")
}

// expectBreakageCaught runs the detected checks before and after the 42 in the file value changes.
func (m *machine) expectBreakageCaught(value string) {
	m.Helper()
	p := m.provide(Candidate).Offline()
	p.Env = p.Env.With("CI=true")
	// The shell's -e ignores a failure on the left of &&.
	script := "{ " + strings.ReplaceAll(m.checks(), "\n", "; } && { ") + "; }"
	m.run(p, script)
	text, err := os.ReadFile(filepath.Join(m.root, value))
	m.must(err)
	m.write(m.root, files{value: strings.Replace(string(text), "42", "41", 1)})
	if status, output := m.try(p, script); status == 0 {
		m.Errorf("%s passed on broken code:\n%s", script, output)
	}
}

func pythonCaseFor(module string) string {
	return fmt.Sprintf("import unittest, %[1]s\nclass T(unittest.TestCase):\n  def test(self): self.assertEqual(%[1]s.N, 42)\n", module)
}

func TestRealToolsPassGoodCodeAndCatchBrokenCode(t *testing.T) {
	const (
		cValue   = "int main(void) { return 42 != 6 * 7; }\n"
		nodeCase = `require("node:test")("n", () => require("node:assert").equal(require("./value.js"), 42))`
		watching = `{"scripts": {"pretest": "echo >prepared", "test": "test -e prepared && helper && node --test --watch"}}`
		harmless = "import unittest\nclass T(unittest.TestCase):\n  def test(self): pass\n"
	)
	watcher := func(lock, text string) files {
		return files{
			"package.json": watching, lock: text, "a.test.js": nodeCase, "value.js": "module.exports = 42",
			"node_modules/.bin/helper": "#!/bin/sh",
		}
	}
	for name, c := range map[string]struct {
		system, installed string // programs
		project           files
		value             string
	}{
		"meson": {system: "meson", value: "value.c", project: files{
			"value.c": cValue, "meson_options.txt": "option('tests', type: 'feature', value: 'disabled')",
			"meson.build": "project('m', 'c')\nif get_option('tests').enabled()\n  test('t', executable('t', 'value.c'))\nendif",
		}},
		"make, with a folder named test": {system: "make", value: "value.txt", project: files{
			"Makefile": "test:\n\tsh test/run.sh\n", "test/run.sh": "grep 42 value.txt", "value.txt": "42",
		}},
		"just": {installed: "just", value: "value.txt", project: files{
			"justfile": "test *args:\n  grep 42 value.txt {{args}}\n", "value.txt": "42",
		}},
		"task": {installed: "task", value: "value.txt", project: files{
			"Taskfile.yml": "version: '3'\ntasks:\n  test:\n    sources: [README]\n    cmds: [grep 42 value.txt]\n", "value.txt": "42",
		}},
		"bun": {installed: "bun", value: "value.ts", project: files{
			"package.json": `{"packageManager": "bun@1.3.0"}`, "value.ts": "export const n: number = 42",
			"a.test.ts": `import {test, expect} from "bun:test"; import {n} from "./value"; test("n", () => expect(n).toBe(42))`,
		}},
		"bun, watching": {installed: "bun", value: "value.ts", project: files{
			"package.json": `{"scripts": {"test": "helper && bun test --watch"}}`, "bunfig.toml": "",
			"node_modules/.bin/helper": "#!/bin/sh", "value.ts": "export const n: number = 42",
			"a.test.ts": `import {test, expect} from "bun:test"; import {n} from "./value"; test("n", () => expect(n).toBe(42))`,
		}},
		"deno, watching": {installed: "deno", value: "value.js", project: files{
			"deno.jsonc": "// tasks\n" + `{"tasks": {"test": "deno test --watch"}}`, "value.js": "export const n = 42",
			"a_test.js": `import {n} from "./value.js"; Deno.test("n", () => { if (n != 6 * 7) throw Error() })`,
		}},
		"npm, watching":    {system: "node npm", value: "value.js", project: watcher("package-lock.json", "{}")},
		"pnpm, watching":   {system: "node", installed: "pnpm", value: "value.js", project: watcher("pnpm-lock.yaml", "")},
		"Yarn 1, watching": {system: "node", installed: "yarn-classic", value: "value.js", project: watcher("yarn.lock", "")},
		"minitest without rake": {installed: "ruby", value: "lib/value.rb", project: files{
			"m.gemspec": "", "lib/value.rb": "N = 42",
			"test/unit/value_test.rb": "require 'minitest/autorun'; require 'value'\n" +
				"class T < Minitest::Test; def test_n = assert_equal(6 * 7, N); end",
		}},
		"python, with test files of one name": {value: "value.py", project: files{
			"value.py": "N = 42", "tests/test_a.py": harmless, "tests/api/test_a.py": harmless,
			"tests/unit/deep/er/test_a.py": pythonCaseFor("value"),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			for program := range strings.FieldsSeq(c.system) {
				m.install(program)
			}
			m.link(strings.Fields(c.installed)...)
			m.write(m.root, c.project)
			m.expectBreakageCaught(c.value)
		})
	}
}

func TestABuildWithNoTestsDoesNotPass(t *testing.T) {
	for name, project := range map[string]files{
		"cmake": {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(m NONE)\nenable_testing()\n" +
			"if(0)\nadd_test(NAME t COMMAND true)\nendif()\n"},
		"meson": {"meson.build": "project('m')\nif false\n  test('t', find_program('true'))\nendif\n"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.install("meson")
			m.link("cmake", "ctest")
			m.write(m.root, project)
			if status, output := m.try(m.provide(Candidate), m.checks()); status == 0 || !strings.Contains(output, "No tests") {
				t.Errorf("status %d:\n%s", status, output)
			}
		})
	}
}

// The user has installed a copy of the project, and has no pytest although the project names it.
func TestPythonTestsTheTreeAndNotAnInstalledCopy(t *testing.T) {
	m := newMachine(t)
	m.shell(m.root, askHost(m, "python3", "-c", "import sys; print(sys.executable)")+" -m venv --without-pip .venv")
	m.write(glob(m.root, ".venv/lib/*/site-packages")[0], files{"value/__init__.py": "N = 42"})
	m.write(m.root, files{
		"pyproject.toml": "[tool.pytest.ini_options]\n", "src/value/__init__.py": "N = 42", "tests/test_a.py": pythonCaseFor("value"),
	})
	m.expectBreakageCaught("src/value/__init__.py")
}

func TestInstalledLibrariesAreShownWithoutLogins(t *testing.T) {
	m := newMachine(t)
	m.write(m.home, files{
		".gem/credentials":                               secret,
		".gem/ruby/3.1.0/specifications/a.gemspec":       "gem",
		".gem/ruby/3.1.0/bundler/gems/b-1/.git/config":   secret,
		".gem/ruby/3.1.0/cache/bundler/git/b-1/config":   secret,
		"gems/specifications/c.gemspec":                  "gem",
		"private/ruby/3.1.0/specifications/d.gemspec":    secret,
		".bundle/config":                                 "BUNDLE_WITHOUT: docs\nBUNDLE_GEMS__EXAMPLE__TEST: " + secret,
		".local/lib/python3.11/site-packages/e.py":       "module",
		".dotnet/dotnet":                                 "#!/bin/sh",
		".dotnet/host/fxr/1/lib":                         "host",
		".dotnet/shared/1/lib":                           "runtime",
		".dotnet/corefx/cryptography/x509stores/my/key":  secret,
		".nuget/packages/f/1/f.nuspec":                   "package",
		".nuget/NuGet/NuGet.Config":                      secret,
		".cache/deno/remote/https/g":                     "module",
		".cache/deno/location_data/h/kv.sqlite3":         secret,
		".config/composer/auth.json":                     secret,
		".config/composer/vendor/autoload.php":           "autoload",
		".config/composer/vendor/bin/phpunit":            "#!/bin/sh",
	})
	m.write(m.root, files{
		"Gemfile": "", "m.csproj": "", "deno.json": "{}",
		// A repository's own setting must not choose what is shown.
		".bundle/config": "---\nBUNDLE_PATH: \"" + m.home + "/private\"\nBUNDLE_FROZEN: \"true\"\n",
	})
	m.host = m.host.With("GEM_HOME="+m.home+"/gems", "BUNDLE_GITHUB__COM="+secret)
	m.prependPath("~/.dotnet", "~/.config/composer/vendor/bin")
	p := m.provide(Candidate)
	m.run(p, `cd; cat .gem/ruby/*/specifications/a.gemspec $GEM_HOME/specifications/c.gemspec .local/lib/*/*/e.py \
		.dotnet/shared/1/lib .nuget/packages/f/1/f.nuspec .cache/deno/remote/https/g .config/composer/vendor/autoload.php`)
	m.expect(p, "echo $BUNDLE_WITHOUT $BUNDLE_FROZEN", "docs true")
	m.expectNoSecret(p)
}

func TestAVirtualEnvironmentOutsideTheRepositoryIsActivated(t *testing.T) {
	// Python computes the name, as Poetry does.
	const poetry = `~/.cache/pypoetry/virtualenvs/m-$(python3 -c 'import base64, hashlib, os
print(base64.urlsafe_b64encode(hashlib.sha256(os.getcwdb()).digest()).decode()[:8])')-py3`
	for tool, venv := range map[string]string{"poetry": poetry, "pipenv": "~/.local/share/virtualenvs/repo-1"} {
		t.Run(tool, func(t *testing.T) {
			m := newMachine(t)
			m.prependPath(filepath.Dir(askHost(m, "python3", "-c", "import sys; print(sys.executable)")))
			m.write(m.root, files{"Pipfile": "", "test_a.py": pythonCaseFor("dependency")})
			m.shell(m.root, "venv="+venv+`; python3 -m venv --without-pip $venv; cd $venv/lib/*/site-packages
				echo N = 42 >dependency.py; mkdir ${venv%/*}/other; echo `+secret+` >${venv%/*}/other/pyvenv.cfg`)
			if tool == "pipenv" {
				m.write(m.expand(venv), files{".project": m.root})
			}
			p := m.provide(Candidate)
			m.expect(p, m.checks(), "Ran 1 test")
			m.expectNoSecret(p)
		})
	}
}

func TestUvRunDoesNotSettleForAnInstalledCopy(t *testing.T) {
	m := newMachine(t)
	const record = ".venv/lib/python3/site-packages/m.dist-info/direct_url.json"
	for editable, want := range map[string]string{"true": "1", "false": ""} {
		m.write(m.root, files{".venv/pyvenv.cfg": "", record: `{"dir_info": {"editable": ` + editable + `}}`})
		if got := m.provide(Candidate).Env.Get("UV_NO_SYNC"); got != want {
			t.Errorf("with editable %s, UV_NO_SYNC is %q", editable, got)
		}
	}
}
