package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
	"github.com/landrail/landrail/internal/testenv/script"
	"github.com/landrail/landrail/internal/ui/cli"
)

// TestMain puts this binary on PATH as landrail, which saves building one.
func TestMain(m *testing.M) { script.Main(m, cli.Main) }

const toyHistory = `git init -q; echo one >README.md; echo 'echo 3' >old.sh; echo true >test.sh; git add .; git commit -qm start
echo two >README.md; git commit -qam document
git mv old.sh 'new name.sh'; echo 'exit 0' >test.sh; git commit -qam rename`

func TestEachCommitIsReplayedAndTheCheckoutIsLeftAlone(t *testing.T) {
	sandboxtest.Backend(t)
	testenv.Program(t, "unshare")
	testenv.Program(t, "ip")
	dir, keep := t.TempDir(), filepath.Join(t.TempDir(), "kept")
	shell := func(commands string) string {
		t.Helper()
		out, err := proc.Output(t.Context(), proc.Command{Args: []string{"sh", "-ec", commands}, Dir: dir, Env: testenv.Env(t)})
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	shell(toyHistory)
	before := shell("git reflog; git branch; git status --short")
	var out strings.Builder
	o := options{
		checkouts: []string{dir}, commits: 9, check: "sh test.sh", keep: keep, limit: time.Minute,
		landrail: testenv.Program(t, "landrail"),
	}
	if err := report(t.Context(), o, &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	want := `(?s)no_code +ready .* document\n.*suspect +ready .* rename\n.*flag checks_edited: .*no_code +1 of 2 +50%`
	if !regexp.MustCompile(want).MatchString(out.String()) {
		t.Errorf("the report is:\n%s", &out)
	}
	log, err := os.ReadFile(filepath.Join(keep, "1", "landrail.log"))
	if tree := strings.TrimSpace(shell("git rev-parse HEAD^{tree}")); err != nil || !strings.Contains(string(log), tree) {
		t.Errorf("no candidate was the last commit's tree %s: %v", tree, err)
	}
	if after := shell("git reflog; git branch; git status --short"); after != before {
		t.Errorf("the checkout changed from\n%s\nto\n%s", before, after)
	}
}
