package script

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/staticagent"
)

func staticAgent(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 0, "staticagent")
	program := staticagent.Path(worldOf(ts).t)
	ts.Check(ts.Exec("install", program, filepath.Join(ts.Getenv("WORK"), "bin", "staticagent")))
}

// heartbeats counts the detached writers that staticagent started for a path, as the host sees them.
func heartbeats(ts *testscript.TestScript, negated bool, args []string) {
	await := len(args) > 0 && args[0] == "-await"
	if await {
		args = args[1:]
	}
	usage(ts, negated || len(args) != 2, "heartbeats [-await] COUNT PATH")
	holds := func() bool {
		lines, err := filepath.Glob("/proc/[0-9]*/cmdline")
		ts.Check(err)
		count := 0
		for _, path := range lines {
			line, _ := os.ReadFile(path) // the process may have ended
			if bytes.HasSuffix(line, []byte("\x00beat\x00"+args[1]+"\x00")) {
				count++
			}
		}
		return strconv.Itoa(count) == args[0]
	}
	var limit time.Duration
	if await {
		limit = 40 * time.Second // short of the minute after which a heartbeat ends by itself
	}
	for start := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > limit {
			ts.Fatalf("the count of heartbeats is not %s", args[0])
		}
	}
}

func jobPID(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 2, "pid JOB VARIABLE")
	ts.Setenv(args[1], strconv.Itoa(jobNamed(ts, args[0]).cmd.Process.Pid))
}

// cloneSelf clones this repository, and gives the script the host's module cache.
func cloneSelf(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 0, "cloneself")
	out, err := exec.Command("go", "env", "GOMOD", "GOMODCACHE").Output()
	ts.Check(err)
	module, cache, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	root, clone := filepath.Dir(module), filepath.Join(ts.Getenv("WORK"), "repo")
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
		testenv.Missing(worldOf(ts).t, "a git checkout of this repository")
	}
	ts.Setenv("GOMODCACHE", cache)
	ts.Check(ts.Exec("git", "clone", "-q", root, clone))
	ts.Check(ts.Chdir(clone))
	ts.Check(ts.Exec("git", "checkout", "-qB", "work"))
}
