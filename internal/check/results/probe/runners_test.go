package probe

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/testenv"
)

// TestRunners runs the real runners on the projects in testdata. Each archive begins with its cases: a line
// `$ COMMAND`, then the exit status and what was read. A line `~ TEXT` gives text that the log must have.
func TestRunners(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			project := newProject(t, archive)
			for _, text := range strings.Split("\n"+string(archive.Comment), "\n$ ")[1:] {
				command, expected, _ := strings.Cut(text, "\n")
				got, log := project.run(t, command)
				var want []string
				for line := range strings.Lines(expected) {
					line = strings.TrimSpace(line)
					if text, ok := strings.CutPrefix(line, "~ "); ok && !strings.Contains(log, text) {
						t.Errorf("%s: the log lacks %q:\n%s", command, text, log)
					} else if !ok && line != "" && line[0] != '#' {
						want = append(want, line)
					}
				}
				if got != strings.Join(want, "\n") {
					t.Errorf("%s\ngot:\n%s\nwant:\n%s\nlog:\n%s", command, got, strings.Join(want, "\n"), log)
				}
			}
		})
	}
}

type project struct {
	root, helpers string
	env           []string
}

// newProject writes the archive's files. $RECENT is a PATH with Node 24, and $MODULES holds jest, vitest and mocha.
func newProject(t *testing.T, archive *txtar.Archive) project {
	p := project{root: t.TempDir(), helpers: filepath.Join(t.TempDir(), "with space")}
	if err := txtar.Write(archive, p.root); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(p.helpers, Files()); err != nil {
		t.Fatal(err)
	}
	folder := func(program string) string {
		resolved, err := filepath.EvalSymlinks(program)
		if err != nil {
			t.Fatal(err)
		}
		return filepath.Dir(resolved)
	}
	path := strings.Join([]string{
		folder(testenv.Installed(t, "pytest")), filepath.Dir(testenv.Program(t, "node")), testenv.SystemPath,
	}, ":")
	recent := filepath.Dir(testenv.Recent(t, "node"))
	tools := filepath.Dir(filepath.Dir(recent))
	if _, err := os.Stat(filepath.Join(tools, "js-tests")); err != nil {
		testenv.Missing(t, "jest, vitest and mocha: run .ci/install-tools")
	}
	p.env = append(testenv.Env(t), "PATH="+path, "RECENT="+recent+":"+tools+"/js-tests/bin:"+path,
		"MODULES="+tools+"/js-tests/lib/node_modules", "TMPDIR="+t.TempDir(), "NO_COLOR=1",
		"npm_config_update_notifier=false")
	return p
}

// run returns what was read from a command, a line for each fact, and the command's output.
func (p project) run(t *testing.T, command string) (string, string) {
	reports := t.TempDir()
	own := map[string]string{"PYTHONPATH": filepath.Join(p.root, "own"), "NODE_OPTIONS": "--title=own"}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Dir = p.root
	cmd.Env = append(Env(func(name string) string { return own[name] }, p.helpers, reports), p.env...)
	if err := os.RemoveAll(filepath.Join(p.helpers, ShimsDir)); err != nil {
		t.Fatal(err)
	}
	env := proc.Env(nil).With(cmd.Env...)
	if shimmed, err := WriteShims(p.helpers, p.root, command, env); err != nil {
		t.Fatal(err)
	} else if shimmed {
		cmd.Env = env.With("PATH=" + filepath.Join(p.helpers, ShimsDir) + ":" + env.Get("PATH"))
	}
	log, _ := cmd.CombinedOutput()
	runs, err := Read(reports, p.root)
	if err != nil {
		t.Errorf("%s: %v", command, err)
	}
	lines := []string{fmt.Sprint("exit ", cmd.ProcessState.ExitCode())}
	for _, run := range runs {
		lines = append(lines, run.Runner)
		for _, test := range run.Tests {
			line := fmt.Sprintf("%s %s: %s", test.Status, test.Suite, test.Name)
			if test.File != test.Suite {
				line += " in " + test.File
			}
			if (test.Status == "failed") != (test.Detail != "") {
				t.Errorf("%s: %s has the detail %q", command, line, test.Detail)
			}
			lines = append(lines, line)
		}
		for _, name := range run.Unbuilt {
			lines = append(lines, "unbuilt "+name)
		}
		for _, name := range run.Unfinished {
			lines = append(lines, "unfinished "+name)
		}
	}
	return strings.Join(lines, "\n"), string(log)
}
