package toolchain

import (
	"regexp"
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/base/shellscript"
)

// A project's files choose among fixed programs, and put no command of their own beside one.
func FuzzChecks(f *testing.F) {
	programs := regexp.MustCompile(`^(npm|pnpm|yarn|bun|deno|python3|cargo|mvn|make|just|task|cmake|ctest|meson|` +
		`mktemp|cd|test|rake|ruby|composer|.*(phpunit|pest))$`)
	f.Add("project(m)\nenable_testing()\nadd_test(a)\noption(M_TEST$(id))")
	f.Add(`{"scripts": {"test": "jest --watch; id"}, "tasks": {"test": "deno test --watch 'a'"}}`)
	f.Add("[project]\nwhere = ['$(id)']")
	f.Add(`{"packageManager": "pnpm@9; id", "scripts": {"test": "x", "lint": "y"}}`)
	f.Add("[tool.pytest.ini_options]\n[workspace]\n")
	f.Add("test: all\n\tgo test\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"package.json", "pyproject.toml", "setup.cfg", "Cargo.toml", "pom.xml", "Makefile",
			"CMakeLists.txt", "meson.build", "Rakefile", "composer.json", "deno.json", "justfile", "Taskfile.yml"} {
			project := files{name: text, "test/a_test.rb": "", "tests/ATest.php": "", "tests/test_a.py": ""}
			for _, check := range commands(Detect(project.fs(), ".", nil)) {
				all, whole := shellscript.Commands(check)
				if !whole || slices.ContainsFunc(all, func(words []string) bool { return !programs.MatchString(words[0]) }) {
					t.Errorf("%s with %q gives the check %q", name, text, check)
				}
			}
		}
	})
}
