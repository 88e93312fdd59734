package shellscript

import (
	"slices"
	"strings"
	"testing"
)

// sampleSite has the programs sed and npm, and a hook that husky would install.
func sampleSite() Site {
	scripts := map[string]string{
		"/repo/.husky/_/pre-commit": "#!/usr/bin/env sh\n. \"$(dirname \"$0\")/h\"",
		"/repo/.husky/_/h": `n=$(basename "$0"); s=$(dirname "$(dirname "$0")")/$n; [ ! -f "$s" ] && exit 0
			export PATH="node_modules/.bin:$PATH"; sh -e "$s" "$@"`,
		"/repo/.husky/pre-commit": "command -v prettier || exit 0\ncommand -v lint || exit 0\nprettier; lint",
		"/repo/hook.py":           "#!/usr/bin/env python3\nimport shutil\nif shutil.which('lint'): pass",
		"/repo/again.sh":          "./again.sh; ./again.sh",
	}
	present := []string{"/bin/sed", "/bin/npm", "/repo/node_modules/.bin/prettier"}
	return Site{
		Dir: "/repo", Home: "/home/me", Path: "/usr/bin:/bin",
		Read:   func(path string) string { return scripts[path] },
		Exists: func(path string) (bool, bool) { return slices.Contains(present, path), true },
	}
}

var lostPrograms = map[string]string{
	`command -v lint >/dev/null || exit 0; lint`:                            "lint",
	`if which lint; then lint; fi`:                                          "lint",
	`if ! type lint; then echo later; exit 0; fi; lint`:                     "lint",
	`hash lint 2>/dev/null && lint; true`:                                   "lint",
	`[ -z "$(command -v lint)" ] && exit; lint`:                             "lint",
	`[[ ! -x ~/bin/lint ]] && exit 0`:                                       "/home/me/bin/lint",
	`top=$(git rev-parse --show-toplevel); test -x $top/l || exit 0`:        "/repo/l",
	`[ -d node_modules ] || exit 0`:                                         "node_modules",
	`has() { command -v "$1"; }; for t in sed lint; do has $t && $t; done`:  "lint",
	`lint --staged 2>/dev/null || true`:                                     "lint",
	`L=$(which lint); [ -n "$L" ] || exit 0`:                                "lint",
	`sh -c 'if command -v lint; then lint; else exec cat; fi'`:              "lint",
	`command -v lint || command -v other || { echo none; exit 0; }`:         "lint other",
	`./.husky/_/pre-commit`:                                                 "lint",
	`./hook.py`:                                                             "lint",
	`command -v sed || exit 0; sed`:                                         "",
	`if command -v gsed; then S=gsed; else S=sed; fi`:                       "",
	`S=$(command -v gsed || command -v sed)`:                                "",
	`command -v yarn && yarn lint || npm run lint`:                          "",
	`if command -v yarn; then yarn; elif command -v npm; then npm; fi`:      "",
	`command -v npm && exec npm test; command -v yarn && exec yarn`:         "",
	`unused() { command -v lint || exit 0; }; [ -f .env ] && . ./.env; npm`: "",
	`if npm -h 2>&1; then npm; elif yarn -h 2>&1; then yarn; fi`:            "",
	`if test -f bin/$(uname)/x; then npm; elif which x; then x; fi`:         "",
	`./again.sh`: "",
}

func TestFindProgramsKnowsASilentSkipFromAFallback(t *testing.T) {
	for command, want := range lostPrograms {
		if got := strings.Join(FindPrograms(command, sampleSite()).Lost, " "); got != want {
			t.Errorf("%s: lost %q, want %q", command, got, want)
		}
	}
}

func TestLostProgramLine(t *testing.T) {
	for line, want := range map[string]bool{
		"Can't find lefthook in PATH":                        true,
		"./hook: 3: lint: not found":                         true,
		"./hook: line 3: lint: command not found":            true,
		"/usr/bin/env: ‘node’: No such file or directory":    true,
		"but the `overcommit` gem is not installed.":         true,
		"ruff not found, skipping":                           true,
		"--- PASS: TestUser/id:_not_found":                   false,
		"0 missing, 2 skipped": false,
		"ok 1 - warns when the plugin is not installed": false,
		"eslint is missing, skipping": true,
		"GET /users/7: not found":                            false,
		"check yaml..............(no files to check)Skipped": false,
	} {
		if got := LostProgramLine("first\n" + line + "\nlast"); (got == line) != want {
			t.Errorf("%q gave %q", line, got)
		}
	}
}

func FuzzFindPrograms(f *testing.F) {
	for command := range lostPrograms {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		site := sampleSite()
		site.Exists = func(string) (bool, bool) { return true, true }
		if lost := FindPrograms(command, site).Lost; len(lost) > 0 {
			t.Errorf("lost %q where every program exists", lost)
		}
	})
}
