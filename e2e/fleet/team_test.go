package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
	"github.com/landrail/landrail/internal/testenv/temporaltest"
)

// waitLimit bounds each wait, on a loaded machine.
const waitLimit = 8 * time.Minute

const (
	goalText     = "paint-the-zeppelin"
	secret       = "planted-3f9c1d7e5b2a4c68"
	excludedName = ".env.lighthouse"
	excludedText = "kept-on-this-machine"
)

// agent tells the mock vendor of each call, does as it answers, and prints its secret and its goal.
const agent = `[ "$LANDRAIL_ROLE" = probe ] && { echo ready; exit; }
prompt=$(cat)
n=${prompt#*` + goalText + `-}; n=${n%%[!0-9]*}
said="$PLANTED_TOKEN ` + goalText + `"
case $LANDRAIL_ROLE,$prompt in
reviewer,*) call=review;;
*'exit status'*) call=fix;;
*) call=implement;;
esac
answer=$("$curl" -fsS "$vendor/$n/$call") || exit
case $call,$answer in
*,fail) echo "$said" >&2; exit 1;;
review,*) echo "{\"verdict\": \"pass\", \"summary\": \"$said\", \"findings\": []}";;
*) echo "$answer $n" >a.txt; echo "$said";;
esac
`

// A team is a person, three workers, and the servers between them.
type team struct {
	*testing.T
	dir, repo, program string
	server             *temporaltest.Server
	vendor             *vendor
	person             *machine
	workers            map[string]*machine
}

// A machine has a home, a state folder and a key of its own.
type machine struct {
	team                   *team
	name, dir, fingerprint string
	env                    proc.Env
	worker                 *exec.Cmd
}

func newTeam(t *testing.T, vendor *vendor) *team {
	testenv.Program(t, "git")
	sandboxtest.Backend(t)
	curl, temporal := testenv.Program(t, "curl"), testenv.Installed(t, "temporal")
	m := &team{T: t, dir: t.TempDir(), program: testenv.Program(t, "landrail"), vendor: vendor, workers: map[string]*machine{}}
	t.Cleanup(func() { _ = privatefs.RemoveAll(m.dir) })
	m.repo = filepath.Join(m.dir, "repo")

	mux := http.NewServeMux()
	mux.Handle("/{worker}/{run}/{call}", vendor)
	mock := httptest.NewServer(mux)
	t.Cleanup(mock.Close)
	m.must(privatefs.Dir(filepath.Join(m.dir, "temporal")))
	var err error
	m.server, err = temporaltest.Launch(temporal, filepath.Join(m.dir, "temporal"))
	m.must(err)
	t.Cleanup(m.server.Kill)

	var allowed strings.Builder
	for _, name := range []string{"person", "north", "east", "south"} {
		dir := filepath.Join(m.dir, name)
		c := &machine{team: m, name: name, dir: dir, env: proc.Env{
			"PATH=" + testenv.SystemPath, "HOME=" + dir + "/home", "LANDRAIL_HOME=" + dir + "/landrail", "GIT_CONFIG_NOSYSTEM=1", "PLANTED_TOKEN=" + secret,
		}}
		profile := fmt.Sprintf("adapter: command, command: [/bin/sh, %[1]s/agent], read: [%[1]s], network: ['%s'], env: [PLANTED_TOKEN]", dir+"/agents", mock.Listener.Addr())
		m.write(name+"/agents/agent", fmt.Sprintf("curl=%s vendor=%s/%s\n%s", curl, mock.URL, name, agent))
		m.write(name+"/home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
		m.write(name+"/landrail/config.yaml", fmt.Sprintf(`agents:
  impl: {vendor: a, %[1]s}
  rev: {vendor: b, %[1]s}
roles: {implementer: [impl], reviewer: [rev]}
engine: temporal
temporal: {address: '%[2]s', heartbeat_timeout: 10s}
team: {remote: %[3]s/remote.git, allowed_signers: %[3]s/allowed_signers, worker: {concurrency: 1}}
`, profile, m.server.Address, m.dir))
		signer, err := sign.Open(t.Context(), c.env, filepath.Join(dir, "landrail"), config.Signing{})
		m.must(err)
		c.fingerprint, m.workers[name] = signer.Fingerprint(), c
		allowed.WriteString(name + " " + signer.PublicKey() + "\n")
	}
	m.write("allowed_signers", allowed.String())
	m.write("repo/a.txt", "one\n")
	m.write("repo/"+excludedName, excludedText+"\n")
	m.person = m.workers["person"]
	m.person.run("sh", "-ec", "git init -qb main --template=; git add -Af; git commit -qm base; git init -q --bare --template= ../remote.git")
	for _, c := range m.workers {
		c.landrail(nil, "agents", "vet", "impl", "--yes")
		c.landrail(nil, "agents", "vet", "rev", "--yes")
	}
	delete(m.workers, "person")
	for _, c := range m.workers {
		c.startWorker()
		t.Cleanup(func() {
			if c.killWorker(); t.Failed() {
				log := c.log()
				t.Logf("the log of %s ends:\n%s", c.name, log[max(0, len(log)-1500):])
			}
		})
	}
	return m
}

func (m *team) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *team) write(name, text string) {
	m.must(privatefs.WriteFile(filepath.Join(m.dir, name), []byte(text)))
}

func (m *team) await(what string, every time.Duration, holds func() bool) {
	m.Helper()
	for deadline := time.Now().Add(waitLimit); !holds(); time.Sleep(every) {
		if time.Now().After(deadline) {
			m.Fatalf("waited %s for %s", waitLimit, what)
		}
	}
}

func (c *machine) output(args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(c.team.Context(), waitLimit)
	defer cancel()
	return proc.Output(ctx, proc.Command{Args: args, Dir: c.team.repo, Env: c.env})
}

func (c *machine) run(args ...string) string {
	c.team.Helper()
	out, err := c.output(args...)
	if err != nil {
		c.team.Fatalf("%s: %v: %v\n%s", c.name, args, err, out)
	}
	return string(out)
}

// landrail decodes the command's JSON into result, unless that is nil.
func (c *machine) landrail(result any, args ...string) {
	c.team.Helper()
	out := c.run(slices.Concat([]string{c.team.program}, args, []string{"--json"})...)
	if result != nil {
		c.team.must(json.Unmarshal([]byte(out), result))
	}
}

func (c *machine) startWorker() {
	log, err := privatefs.Open(filepath.Join(c.dir, "worker.log"), os.O_WRONLY|os.O_APPEND|os.O_CREATE)
	c.team.must(err)
	defer log.Close()
	c.worker = exec.Command(c.team.program, "worker")
	c.worker.Dir, c.worker.Env, c.worker.Stdout, c.worker.Stderr = filepath.Join(c.dir, "home"), c.env, log, log
	c.team.must(c.worker.Start())
}

func (c *machine) killWorker() {
	_ = c.worker.Process.Kill()
	_ = c.worker.Wait()
}

func (c *machine) log() string {
	text, _ := os.ReadFile(filepath.Join(c.dir, "worker.log"))
	return string(text)
}

// A vendor is the mock that every worker's agents call.
type vendor struct {
	// answer is what the agent writes, or "fail".
	answer func(run int, call string) string
	// holds keep the first call of some runs waiting.
	holds map[int]*hold

	mu    sync.Mutex
	calls map[int][]call
}

type call struct{ worker, kind string }

type hold struct {
	caller  chan string // gets the worker's name
	release chan struct{}
}

func newHold() *hold { return &hold{make(chan string, 1), make(chan struct{})} }

func (m *team) awaitCaller(h *hold) *machine {
	m.Helper()
	m.await("a call to hold", 20*time.Millisecond, func() bool { return len(h.caller) > 0 })
	return m.workers[<-h.caller]
}

func (v *vendor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	run, _ := strconv.Atoi(r.PathValue("run"))
	made := call{r.PathValue("worker"), r.PathValue("call")}
	v.mu.Lock()
	v.calls[run] = append(v.calls[run], made)
	first := len(v.calls[run]) == 1
	v.mu.Unlock()
	if h := v.holds[run]; h != nil && first {
		h.caller <- made.worker
		select {
		case <-h.release:
		case <-r.Context().Done():
		}
	}
	fmt.Fprint(w, v.answer(run, made.kind))
}

func (v *vendor) callsOf(run int) []call {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.calls[run])
}

func kindsOf(calls []call) string {
	var kinds []string
	for _, made := range calls {
		kinds = append(kinds, made.kind)
	}
	return strings.Join(kinds, " ")
}
