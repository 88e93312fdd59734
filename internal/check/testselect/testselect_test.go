package testselect

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/landrail/landrail/internal/base/shellscript"
)

type mapFiles struct{ fstest.MapFS }

func (m mapFiles) Find(name string) (found, folder bool) {
	info, err := fs.Stat(m, name)
	return err == nil, err == nil && info.IsDir()
}

func (m mapFiles) Text(name string) string {
	text, _ := fs.ReadFile(m, name)
	return string(text)
}

var project = mapFiles{fstest.MapFS{
	"pkg/a_test.go": {}, "tests/test_a.py": {}, "tests/a.rs": {}, "src/lib.rs": {}, "test/a.js": {}, "spec/a_spec.rb": {},
	"pytest.ini": {}, "-rf/a.js": {},
	"package.json": {Data: []byte("\uFEFF" + `{"scripts": {"test": "eslint . && cross-env A=1 jest --ci", "lint": "eslint .",
		"unit": "vitest run", "node": "node --test", "listed": "node --test test/a.js"}}`)},
}}

func TestASelectionReachesEachRunnerAsItsOwnOptions(t *testing.T) {
	for _, tc := range []struct{ command, path, name, want string }{
		{"go test ./...", "pkg/a_test.go", "^TestA$/b", "go test ./pkg '-run=^TestA$/b'"},
		{"CGO_ENABLED=0 go test -coverpkg ./... -race ./...", "pkg/", "", "CGO_ENABLED=0 go test -coverpkg ./... -race ./pkg/..."},
		{"go test work # all\r\n", "", "TestA", "go test work -run=TestA"},
		{".venv/bin/python -m pytest -c pytest.ini -q tests", "tests/test_a.py", "a or b", ".venv/bin/python -m pytest -c pytest.ini -q -k 'a or b' ./tests/test_a.py"},
		{`uv run pytest "$EXTRA"`, "", "a", `uv run pytest "$EXTRA" -k a`},
		{"python3 -m unittest", "tests/test_a.py", "os.abort", "python3 -m unittest discover --pattern=test_a.py -k os.abort"},
		{"python3 -m unittest discover -s tests", "tests/test_a.py", "", "python3 -m unittest discover -s tests --pattern=test_a.py"},
		{"python3 -m unittest discover tests", "tests/test_a.py", "", "python3 -m unittest discover tests --pattern=test_a.py"},
		{"npm test", "test/a.js", "it's", `npm test -- --runTestsByPath --testNamePattern 'it'"'"'s' ./test/a.js`},
		{"pnpm run unit", "test", "", "pnpm run unit ./test"},
		{"yarn node", "test/a.js", "a", "yarn node --test-name-pattern=a ./test/a.js"},
		{"npx mocha --recursive test", "./-rf/a.js", "a", "npx mocha --recursive --grep a ./-rf/a.js"},
		{"node --no-warnings --test test/*.js", "", "a", "node --no-warnings --test --test-name-pattern=a test/*.js"},
		{"bun test", "test/a.js", "", "bun test ./test/a.js"},
		{"cargo test --workspace", "tests/a.rs", "m::a", "cargo test --test=a --workspace m::a"},
		{"cmake -B b && cmake --build b && ctest --test-dir b", "", "a", "cmake -B b && cmake --build b && ctest --test-dir b -R a"},
		{"bundle exec rspec spec", "spec/a_spec.rb", "a b", "bundle exec rspec --example 'a b' ./spec/a_spec.rb"},
	} {
		if got, err := Narrow(tc.command, project, Selection{Path: tc.path, Name: tc.name}); got != tc.want {
			t.Errorf("%s:\n got %s (%v)\nwant %s", tc.command, got, err, tc.want)
		}
	}
}

func TestWhatIsNoSelectionIsRefused(t *testing.T) {
	for _, tc := range []struct{ command, path, name, want string }{
		{"go test ./...", "", "-exec=sh", "not a plain"},
		{"pytest", "", "@options", "not a plain"},
		{"npm test", "", "a$(id)", "not a plain"},
		{"npm test", "", "a`id`", "not a plain"},
		{"npm test", "", `a"; id`, "not a plain"},
		{"npm test", "", "a\nid", "not a plain"},
		{"npm test", "", strings.Repeat("a", maxLength+1), "not a plain"},
		{"pytest", "../other", "", "inside the repository"},
		{"pytest", "/tmp", "", "inside the repository"},
		{"pytest", "tests/missing.py", "", "there is no"},
		{"pytest", "pkg/a_test.go", "", "cannot select the file"},
		{"cargo test", "src/lib.rs", "", "by name"},
		{"python3 -m unittest tests.test_b", "tests/test_a.py", "", "names its own tests"},
		{"ctest", "test", "", "only by name"},
		{"npm run listed", "", "a", "names the test files"},
		{"npm run lint", "", "a", "does not end in"},
		{"make test", "", "a", "does not end in"},
		{"echo pytest", "", "a", "does not end in"},
		{"pytest | tee log", "", "a", "does not end in"},
		{"pytest <<END\nEND", "", "a", "does not end in"},
	} {
		got, err := Narrow(tc.command, project, Selection{Path: tc.path, Name: tc.name})
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s with %q and %q: got %q, %v; want %q", tc.command, tc.path, tc.name, got, err, tc.want)
		}
	}
}

func FuzzANameStaysOneWord(f *testing.F) {
	for _, name := range []string{"a b", "a'b", "^a$|b", "a; id", "a$(id)", "-x"} {
		f.Add("pytest", name)
	}
	f.Fuzz(func(t *testing.T, command, name string) {
		_, _ = Narrow(command, project, Selection{Path: "test/a.js", Name: name})
		got, err := Narrow("pytest", project, Selection{Name: name})
		if err != nil || name == "" {
			return
		}
		commands, _ := shellscript.Commands(got)
		if len(commands) != 1 || !slices.Equal(commands[0], []string{"pytest", "-k", name}) || name[0] == '-' {
			t.Errorf("%q became %q", name, commands)
		}
	})
}
