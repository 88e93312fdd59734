package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/ui/cli"
)

const root = "../.."

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestGeneratedPagesAreCurrent(t *testing.T) {
	all, err := pages(root)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range all {
		if diff := cmp.Diff(read(t, filepath.Join(root, path)), want); diff != "" {
			t.Errorf("%s is out of date; run: go run ./tools/manual\n%s", path, diff)
		}
	}
}

// The generator reads a source tree of the test's own, in which one thing of each kind lacks its comment.
func TestAMissingDescriptionIsAnError(t *testing.T) {
	dir := t.TempDir()
	for file, text := range map[string]string{
		"base/fault/a.go": "package fault\nconst (\n// A means that it broke.\nA Code = \"a\"\nB Code = \"b\"\n)\n" +
			"type Error struct {\n// Next is the command.\nNext string `json:\"next\"`\nBare []int `json:\"bare\"`\n}",
		"run/a.go": "package run\n// FlagOdd means that it is odd.\nconst FlagOdd = \"odd\"\nconst FlagMute = \"mute\"",
	} {
		path := filepath.Join(dir, "internal", file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	all, err := pages(dir)
	for _, c := range []struct{ file, row, missing string }{
		{file: "errors.md", row: "| `a` | It broke. |", missing: "`b`"},
		{file: "flags.md", row: "| `odd` | It is odd. |", missing: "`mute`"},
		{file: "json.md", row: "| `next` | text | The command. |", missing: "`bare`"},
	} {
		if !strings.Contains(all["docs/reference/"+c.file], c.row) {
			t.Errorf("%s lacks the row %s", c.file, c.row)
		}
		if err == nil || !strings.Contains(err.Error(), c.missing+" has no comment") {
			t.Errorf("%s is not reported: %v", c.missing, err)
		}
	}
}

// The parser lists a mapping's keys when it meets an unknown one.
func TestReferenceHasExactlyTheKeysThatAreRead(t *testing.T) {
	src, err := readSource(root)
	if err != nil {
		t.Fatal(err)
	}
	user, repo, err := allKeys(src)
	if err != nil {
		t.Fatal(err)
	}
	for file, keys := range map[string][]key{"user": user, "repo": repo} {
		mappings := map[string][]string{}
		for _, k := range keys {
			cut := strings.LastIndex(k.path, ".") + 1
			mappings[k.path[:cut]] = append(mappings[k.path[:cut]], k.path[cut:])
		}
		for path, want := range mappings {
			text := map[string]string{file: withUnknownKey(path)}
			_, _, err := load(text["user"], text["repo"])
			slices.Sort(want)
			if err == nil || !strings.Contains(err.Error(), "(valid here: "+strings.Join(want, ", ")+")") {
				t.Errorf("the reference has %v under %q, but reading %s gives: %v", want, path, text[file], err)
			}
		}
	}
}

func withUnknownKey(path string) string {
	first, rest, _ := strings.Cut(path, ".")
	if name, isList := strings.CutSuffix(first, "[]"); name == "scenarios" {
		return `{start: x, url: "http://localhost:1", scenarios: [` + withUnknownKey(rest) + "]}"
	} else if isList {
		return "{" + name + ": [" + withUnknownKey(rest) + "]}"
	} else if name != "" {
		return "{" + name + ": " + withUnknownKey(rest) + "}"
	}
	return "{unknown: 1}"
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	for command := range visible(cli.Commands(io.Discard)) {
		examples := invocations(command.Example)
		if len(examples) == 0 {
			t.Errorf("%s has no example", command.CommandPath())
		}
		for _, words := range examples {
			if _, err := parse(words); err != nil {
				t.Errorf("the example %q of %s: %v", words, command.CommandPath(), err)
			}
		}
	}
}

func TestPackageFiles(t *testing.T) {
	dir := t.TempDir()
	if err := writeManPages(dir); err != nil {
		t.Fatal(err)
	}
	if err := writeCompletions(dir); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"landrail.1": `landrail-run\(1\)`, "landrail-task-exec.1": "--dry-run",
		"landrail.bash": "complete .* landrail", "landrail.zsh": "#compdef landrail", "landrail.fish": "complete -c landrail",
	} {
		if !regexp.MustCompile(want).MatchString(read(t, filepath.Join(dir, name))) {
			t.Errorf("%s has no %q", name, want)
		}
	}
}
