package script

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/landrail/landrail/internal/testenv"
)

func repo(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) > 1, "repo [DIR]")
	dir := filepath.Join(ts.Getenv("WORK"), append(args, "repo")[0])
	ts.Check(os.MkdirAll(dir, 0o755))
	if entries, _ := os.ReadDir(dir); len(entries) == 0 {
		ts.Check(os.WriteFile(filepath.Join(dir, "a.txt"), []byte("one\n"), 0o644))
	}
	ts.Check(ts.Chdir(dir))
	ts.Check(ts.Exec("sh", "-c", "git init -q && git add -A && git commit -qm base"))
}

// agentWrapper passes the probe, and otherwise runs the agent's own script.
const agentWrapper = `if [ "$LANDRAIL_ROLE" = probe ]; then echo ready; exit; fi
AGENTS=${0%/*} PROMPT=/tmp/prompt
cat >$PROMPT
told() { grep -qF -- "$1" $PROMPT; }
hold() { until [ -e "$AGENTS/$1" ]; do sleep 0.1; done; }
pass() { echo '{"verdict": "pass", "summary": "fine", "findings": []}'; }
block() { echo '{"verdict": "fail", "summary": "no", "findings": [{"severity": "blocker", "path": "a.txt", "line": 1, "message": "'"$1"'"}]}'; }
tool() { curl -sS -d '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "'"$1"'", "arguments": {"text": "'"$2"'"}}}' "$LANDRAIL_BRIDGE"; echo; }
. "$AGENTS/$1.sh"
`

var defaultAgents = map[string]string{"impl": "echo two >a.txt; echo changed a.txt\n", "rev": "pass\n"}

func agents(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated, "agents [NAME[=VENDOR]...]")
	work := ts.Getenv("WORK")
	dir := filepath.Join(work, "agents")
	ts.Check(os.MkdirAll(dir, 0o755))
	ts.Check(os.WriteFile(filepath.Join(dir, "wrapper"), []byte(agentWrapper), 0o644))
	rest, _ := os.ReadFile(filepath.Join(work, "config.yaml"))
	if len(args) == 0 {
		args = []string{"impl", "rev"}
		if !strings.Contains(string(rest), "roles:") {
			rest = append(rest, "roles: {implementer: [impl], reviewer: [rev]}\n"...)
		}
	}
	config, names := "agents:\n", []string{}
	for _, arg := range args {
		name, vendor, named := strings.Cut(arg, "=")
		if !named {
			vendor = name
		}
		if _, err := os.Stat(filepath.Join(dir, name+".sh")); err != nil {
			ts.Check(os.WriteFile(filepath.Join(dir, name+".sh"), []byte(defaultAgents[name]), 0o644))
		}
		config += fmt.Sprintf(
			"  %[1]s: {adapter: command, vendor: %[2]s, command: [/bin/sh, %[3]s/wrapper, %[1]s], read: [%[3]s]}\n",
			name,
			vendor,
			dir,
		)
		names = append(names, name)
	}
	config += os.Expand(string(rest), ts.Getenv)
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("LANDRAIL_HOME"), "config.yaml"), []byte(config), 0o600))
	worldOf(ts).agents = names
	for _, name := range names {
		ts.Check(ts.Exec("landrail", "agents", "vet", name, "--yes"))
	}
}

func needs(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) == 0, "needs PROGRAM...")
	for _, name := range args {
		link(ts, name, testenv.Program(worldOf(ts).t, name))
	}
}

func installed(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) == 0, "installed PROGRAM...")
	for _, name := range args {
		link(ts, name, testenv.Installed(worldOf(ts).t, name))
	}
}

func link(ts *testscript.TestScript, name, program string) {
	ts.Check(os.Symlink(program, filepath.Join(ts.Getenv("WORK"), "bin", name)))
}

func expand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) == 0, "expand FILE...")
	for _, name := range args {
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(os.Expand(ts.ReadFile(name), ts.Getenv)), 0o644))
	}
}
