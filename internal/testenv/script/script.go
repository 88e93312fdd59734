// Package script runs the behaviour scripts. e2e/README.md describes
// the commands that they can use.
package script

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/landrail/landrail/internal/base/place"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/forgemock"
	"github.com/landrail/landrail/internal/testenv/giteatest"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
	"github.com/landrail/landrail/internal/testenv/temporaltest"
)

// Glob lists the scripts that match a pattern. There must be at least one.
func Glob(t *testing.T, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if len(files) == 0 {
		t.Fatalf("no script matches %s: %v", pattern, err)
	}
	return files
}

// Run runs the scripts in parallel, each as the subtest AREA/NAME. A script's area is its folder.
func Run(t *testing.T, files []string) { run(t, files, false) }

func run(t *testing.T, files []string, onTemporal bool) {
	testenv.Program(t, "git")
	sandboxtest.Backend(t)
	areas := map[string][]string{}
	for _, file := range files {
		area, err := filepath.Abs(filepath.Dir(file))
		if err != nil {
			t.Fatal(err)
		}
		areas[area] = append(areas[area], file)
	}
	for _, area := range slices.Sorted(maps.Keys(areas)) {
		t.Run(filepath.Base(area), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Files:               areas[area],
				Setup:               func(env *testscript.Env) error { return setUp(env, area, onTemporal) },
				Condition:           condition,
				Cmds:                commands(),
				RequireExplicitExec: true,
			})
		})
	}
}

// condition adds [full], which holds when the long trials are switched on, and [moves], which
// holds where a moved folder can be recognised.
func condition(name string) (bool, error) {
	if name == "moves" {
		return new(place.Book).Add(place.Checkout, os.TempDir(), "") != nil, nil
	}
	if name != "full" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	return testenv.Full(), nil
}

type command = func(ts *testscript.TestScript, negated bool, args []string)

func commands() map[string]command {
	return map[string]command{
		// Fixtures.
		"repo": repo, "agents": agents, "include": include, "expand": expand, "recipe": recipe,
		"cloneself": cloneSelf, "mounts": mounts, "thaw": thaw, "mac": mac,
		// Outside programs.
		"needs": needs, "installed": installed, "recent": recent, "library": library, "staticagent": staticAgent,
		// Assertions.
		"exits": exits, "json": jsonField, "capture": capture, "fingerprint": fingerprint, "waitfor": waitFor,
		"heartbeats": heartbeats, "browse": browse,
		// Jobs.
		"start": start, "expect": expect, "screen": screen, "send": send, "signal": sendSignal, "finish": finish,
		"pid": jobPID,
		// Servers.
		"serve": serve, "receive": receive, "hits": hits, "model": model, "requests": requests, "issuer": issuer,
		"company": company, "gitea": gitea, "hub": hub,
		// Teams.
		"temporal": temporal, "team": team, "worker": worker, "conform": conform, "conformed": conformed,
	}
}

// A world is what one script's commands share.
type world struct {
	t          testscript.T
	area       string // the script's folder
	onTemporal bool   // whether conform puts the script on Temporal
	jobs       map[string]*job
	servers    map[string]*server
	agents     []string             // those that the command of that name configured
	temporal   *temporaltest.Server // the script's own
	gitea      *giteatest.Server
	hub        *forgemock.Server
}

type worldKey struct{}

func worldOf(ts *testscript.TestScript) *world { return ts.Value(worldKey{}).(*world) }

// setUp gives a script a scratch home, and a PATH with no program of the person's own.
func setUp(env *testscript.Env, area string, onTemporal bool) error {
	env.Values[worldKey{}] = &world{
		t:          env.T(),
		area:       area,
		onTemporal: onTemporal,
		jobs:       map[string]*job{},
		servers:    map[string]*server{},
	}
	home, bin := filepath.Join(env.WorkDir, "home"), filepath.Join(env.WorkDir, "bin")
	own, _, _ := strings.Cut(env.Getenv("PATH"), ":") // where testscript put landrail
	if installed := os.Getenv("LANDRAIL_TEST_INSTALLED"); installed != "" {
		own = installed
	}
	env.Setenv("PATH", bin+":"+own+":"+testenv.SystemPath)
	env.Setenv("HOME", home)
	env.Defer(func() { endDetached(home) })
	env.Setenv("LANDRAIL_HOME", filepath.Join(env.WorkDir, "landrail"))
	env.Setenv("LANG", "C.UTF-8")
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, dir := range []string{home, bin, env.Getenv("LANDRAIL_HOME")} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	identity := "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
	return os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(identity), 0o600)
}

func usage(ts *testscript.TestScript, wrong bool, synopsis string) {
	if wrong {
		ts.Fatalf("usage: %s", synopsis)
	}
}
