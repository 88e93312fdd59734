package script

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/temporaltest"
)

// temporal runs a server of the script's own.
func temporal(ts *testscript.TestScript, negated bool, args []string) {
	w := worldOf(ts)
	usage(ts, negated || len(args) != 1 || w.temporal == nil && args[0] != "start", "temporal start|kill|history")
	switch {
	case w.temporal == nil:
		dir := filepath.Join(ts.Getenv("WORK"), "temporal")
		ts.Check(privatefs.Dir(dir))
		server, err := temporaltest.Launch(testenv.Installed(w.t, "temporal"), dir)
		ts.Check(err)
		ts.Defer(server.Kill)
		ts.Setenv("TEMPORAL", server.Address)
		w.temporal = server
	case args[0] == "start":
		ts.Check(w.temporal.Start())
	case args[0] == "kill":
		w.temporal.Kill()
	default:
		usage(ts, args[0] != "history", "temporal start|kill|history")
		ts.Check(w.temporal.History(context.Background(), ts.Stdout()))
	}
}

// teamConfig ends inside team, so that a script can append to it.
const teamConfig = `engine: temporal
temporal: {address: '%s', task_queue: %s, heartbeat_timeout: 6s}
team:
  remote: %[3]s/remote.git
  allowed_signers: %[3]s/allowed_signers
`

// team puts the person on Temporal, and gives each worker a state folder and a key.
func team(ts *testscript.TestScript, negated bool, workers []string) {
	usage(ts, negated, "team [WORKER...]")
	w, work := worldOf(ts), ts.Getenv("WORK")
	if w.temporal == nil {
		server, release, err := temporaltest.Share(testenv.Installed(w.t, "temporal"))
		ts.Check(err)
		ts.Defer(release)
		ts.Setenv("TEMPORAL", server)
	}
	ts.Check(ts.Exec("git", "init", "-q", "--bare", "--template=", filepath.Join(work, "remote.git")))
	own, _ := os.ReadFile(filepath.Join(ts.Getenv("LANDRAIL_HOME"), "config.yaml"))
	settings := fmt.Appendf(own, teamConfig, ts.Getenv("TEMPORAL"), rand.Text(), work)
	var allowed []byte
	join := func(name, home string) {
		ts.Check(privatefs.WriteFile(filepath.Join(home, "config.yaml"), settings))
		signer, err := sign.Open(context.Background(), nil, home, config.Signing{})
		ts.Check(err)
		allowed = fmt.Appendln(allowed, name, signer.PublicKey())
	}
	join("person", ts.Getenv("LANDRAIL_HOME"))
	for _, name := range workers {
		join(name, filepath.Join(work, name))
	}
	ts.Check(privatefs.WriteFile(filepath.Join(work, "allowed_signers"), allowed))
	for _, name := range workers {
		for _, agent := range w.agents {
			home := "LANDRAIL_HOME=" + filepath.Join(work, name)
			ts.Check(ts.Exec("env", home, "landrail", "agents", "vet", agent, "--yes"))
		}
	}
}

// worker starts each of a team's workers as a job of its name, away from the person's repository.
func worker(ts *testscript.TestScript, negated bool, names []string) {
	usage(ts, negated || len(names) == 0, "worker WORKER...")
	for _, name := range names {
		home := filepath.Join(ts.Getenv("WORK"), name)
		start(ts, false, []string{name, "sh", "-c", `cd && LANDRAIL_HOME=$0 exec landrail worker`, home})
	}
}
