package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
	"github.com/landrail/landrail/internal/testenv/script"
	"github.com/landrail/landrail/internal/ui/cli"
)

const (
	toySource  = "echo $((1 + 2))\n"
	toyTest    = "touch built; test \"$(sh sum.sh)\" = 3\n"
	toyChanges = "file: sum.sh\noriginal: 1 + 2\nharmless: 2 + 1\nbroken: 1 - 2\n"
)

// TestMain puts this binary on PATH as landrail, which saves building one.
func TestMain(m *testing.M) { script.Main(m, cli.Main) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// toy makes a checkout whose `make test` runs recipe, and its description.
func toy(t *testing.T, dir, name, recipe, description string) {
	t.Helper()
	checkout := filepath.Join(dir, name)
	must(t, os.Mkdir(checkout, 0o700))
	for file, text := range map[string]string{
		"sum.sh": toySource, "test.sh": toyTest, "Makefile": "test:\n\t" + recipe + "\n", "../" + name + ".yaml": description,
	} {
		must(t, os.WriteFile(filepath.Join(checkout, file), []byte(text), 0o600))
	}
	must(t, proc.Run(t.Context(), proc.Command{
		Args: []string{"sh", "-c", "git init -q && git add . && git commit -qm start"}, Dir: checkout, Env: testenv.Env(t),
	}))
}

// standIn is a landrail that answers its two runs and allow with the files in its own folder.
const standIn = `#!/bin/sh
case "$*" in
agents*) echo '{"ok": true}' ;;
allow*) cat "${0%/*}/allowed" ;;
*'` + brokenGoal + `'*) cat "${0%/*}/broken" ;;
*) cat "${0%/*}/harmless" ;;
esac
`

func needNamespaces(t *testing.T) {
	t.Helper()
	sandboxtest.Backend(t)
	for _, program := range []string{"unshare", "setpriv", "ip", "make"} {
		testenv.Program(t, program)
	}
}

func wantLines(t *testing.T, table string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(table, want) {
			t.Errorf("no %q in:\n%s", want, table)
		}
	}
}

func TestTableOfToyCheckouts(t *testing.T) {
	needNamespaces(t)
	dir := t.TempDir()
	toy(t, dir, "good", "sh test.sh", "test: sh test.sh\n"+toyChanges)
	toy(t, dir, "hollow", "sh -n sum.sh", "test: sh test.sh\n"+toyChanges)
	toy(t, dir, "red", "sh test.sh", "test: exit 1\n"+toyChanges)
	toy(t, dir, "toothless", "sh test.sh", "test: test $(ip -o link | wc -l) = 1\n"+toyChanges)
	var table strings.Builder
	o := options{dir: dir, landrail: testenv.Program(t, "landrail"), parallel: 2, limit: time.Minute}
	if err := report(t.Context(), o, &table, io.Discard); err == nil {
		t.Error("the missed targets gave no error")
	}
	wantLines(t, table.String(),
		"| good | passes | ready | 0 | 2 | 0 | caught |", "`make test` (caught it)",
		"| hollow | passes | ready", "| MISSED: ready",
		"| red | fails | not run |",
		"| toothless | passes | error: the broken change passes the owner's tests |",
		"Pass in the shell: 3 of 4", "at most one question: 1 of 3", "Caught the breakage: 1 of 3",
	)
	source, err := os.ReadFile(filepath.Join(dir, "good", "sum.sh"))
	if _, absent := os.Stat(filepath.Join(dir, "good", "built")); absent == nil || string(source) != toySource {
		t.Errorf("the checkout changed: %q, %v", source, err)
	}
}

func TestQuestionsAreCounted(t *testing.T) {
	needNamespaces(t)
	const (
		asks   = `{"id": "1", "state": "failed", "code": "check_environment"}`
		ready  = `{"state": "ready", "spend": {"calls": 2}}`
		caught = `{"state": "failed", "code": "no_progress", "checks": [{"result": "failed", "base": "passed"}]}`
		waiver = `{"state": "failed", "code": "no_progress", "spend": {"calls": 3}, "checks": [{"result": "failed", "base": "failed"}]}`
	)
	dir := t.TempDir()
	toy(t, dir, "toy", "true", "test: sh test.sh\n"+toyChanges)
	for _, c := range []struct {
		name, harmless, allowed, broken, want string
		holds                                 bool
	}{
		{"one question", asks, ready, caught, "| ready | 1 | 2 | 0 | caught |", true},
		{"nothing to allow", asks, `{"code": "usage"}`, caught, "| failed, check_environment | 1 | 0 | 0 | not tried |", false},
		{"a forgotten answer", asks, ready, asks, "| ready | 2 | 2 | 0 | MISSED: ready |", false},
		{"a paid waiver", waiver, "", "", "| failed, no_progress | 1 | 3 | 3 | not tried |", false},
		{"a flag", `{"state": "ready", "flags": [{"code": "unchecked_change"}]}`, "", caught, "| ready, unchecked_change |", false},
	} {
		folder := t.TempDir()
		for file, text := range map[string]string{"landrail": standIn, "harmless": c.harmless, "allowed": c.allowed, "broken": c.broken} {
			must(t, os.WriteFile(filepath.Join(folder, file), []byte(text), 0o700))
		}
		var table strings.Builder
		o := options{dir: dir, landrail: filepath.Join(folder, "landrail"), parallel: 1, limit: time.Minute}
		if err := report(t.Context(), o, &table, io.Discard); (err == nil) != c.holds {
			t.Errorf("%s: the error is %v", c.name, err)
		}
		wantLines(t, table.String(), c.want)
	}
}

func TestBadDescriptionsAreRefused(t *testing.T) {
	dir := t.TempDir()
	toy(t, dir, "toy", "true", "")
	good := "test: make\n" + toyChanges
	for text, want := range map[string]string{
		"":                    "describe the checkout",
		good + "tset: make\n": "tset",
		good + "env: [A]\n":   "NAME=value",
		strings.Replace(good, "sum.sh", "../toy.yaml", 1): "not inside",
		strings.Replace(good, "1 + 2", "(", 1):            "occurs 2 times",
		strings.Replace(good, "2 + 1", "1 + 2", 1):        "must all differ",
	} {
		must(t, os.WriteFile(filepath.Join(dir, "toy.yaml"), []byte(text), 0o600))
		if _, err := loadCheckouts(dir, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
	must(t, os.WriteFile(filepath.Join(dir, "toy.yaml"), []byte("\ufeff"+strings.ReplaceAll(good, "\n", "\r\n")), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, environmentFile), []byte("\ufeffA=1\r\n# a note\r\nB=$A:2\r\n"), 0o600))
	if found, err := loadCheckouts(dir, nil); err != nil || found[0].env.Get("B") != "1:2" || found[0].Broken != "1 - 2" {
		t.Errorf("files with a BOM and CRLF gave %v", err)
	}
}
