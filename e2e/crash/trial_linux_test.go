package crash

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/sandboxtest"
)

// reportingAgent tells a mock vendor of each call and of each edit that it has
// made, and starts a process that would outlast the test. Its first try fails the check.
const reportingAgent = `[ "$LANDRAIL_ROLE" = probe ] && { echo ready; exit; }
prompt=$(cat) trial=${PWD%/repo}
tell() { "$curl" -fsS "$vendor/${trial##*/}/$1"; }
sleep 600 >/dev/null 2>&1 &
case $LANDRAIL_ROLE,$prompt in
reviewer,*) tell call/review >/dev/null && echo '{"verdict": "pass", "summary": "fine", "findings": []}'; exit;;
*'exit status'*) call=fix text=fixed;;
*) call=implement text=broken;;
esac
edit=$(tell call/$call) || exit
echo $edit >>edits.txt; echo $text >a.txt; rm -f gone.txt; mkdir -p new; echo new >new/b.txt
tell edit/$edit
echo done
`

// watchedFiles are the user's own edited file, the agent's list of its edits, and what else it changes.
var watchedFiles = [...]string{"mine.txt", "edits.txt", "a.txt", "gone.txt", "new/b.txt"}

// A lab is what the trials of TestKillAnywhere share.
type lab struct {
	landrail, dir string
	mux           *http.ServeMux
	trials        atomic.Int64
	untouched     repoState
}

// A trial is one repository and state folder, copied from the lab's template.
type trial struct {
	*testing.T
	lab       *lab
	dir, repo string
	env       []string
	vendor    *vendorLog
	tree      string // the candidate
}

type repoState struct {
	head, index string
	files       [len(watchedFiles)]string
}

func newLab(t *testing.T) *lab {
	testenv.Program(t, "git")
	sandboxtest.Backend(t)
	curl := testenv.Program(t, "curl")
	l := &lab{landrail: testenv.Program(t, "landrail"), dir: t.TempDir(), mux: http.NewServeMux()}
	t.Cleanup(func() { _ = privatefs.RemoveAll(l.dir) })
	mock := httptest.NewServer(l.mux)
	t.Cleanup(mock.Close)

	tr, agents := l.trialAt(t, "template"), filepath.Join(l.dir, "agents")
	profile := fmt.Sprintf("adapter: command, command: [/bin/sh, %[1]s/agent], read: [%[1]s], network: ['%s']", agents, mock.Listener.Addr())
	for name, text := range map[string]string{
		"../agents/agent":      fmt.Sprintf("curl=%s vendor=%s\n%s", curl, mock.URL, reportingAgent),
		"home/.gitconfig":      "[user]\nname = Test\nemail = test@example.com\n",
		"landrail/config.yaml": fmt.Sprintf("agents:\n  impl: {vendor: a, %[1]s}\n  rev: {vendor: b, %[1]s}\nroles: {implementer: [impl], reviewer: [rev]}\n", profile),
		"repo/a.txt":           "one\n", "repo/gone.txt": "old\n", "repo/mine.txt": "committed\n",
	} {
		tr.must(privatefs.WriteFile(filepath.Join(tr.dir, name), []byte(text)))
	}
	tr.run("sh", "-ec", "git init -qb main --template=; git add -A; git commit -qm base; echo staged >>mine.txt; git add -A; echo unstaged >>mine.txt")
	tr.landrail("agents", "vet", "impl", "--yes")
	tr.landrail("agents", "vet", "rev", "--yes")
	l.untouched = tr.look()
	return l
}

func (l *lab) trialAt(t *testing.T, name string) *trial {
	dir := filepath.Join(l.dir, name)
	return &trial{T: t, lab: l, dir: dir, repo: filepath.Join(dir, "repo"), vendor: &vendorLog{held: make(chan struct{})}, env: []string{
		"PATH=" + testenv.SystemPath, "HOME=" + dir + "/home", "LANDRAIL_HOME=" + dir + "/landrail", "GIT_CONFIG_NOSYSTEM=1",
	}}
}

func (l *lab) trial(t *testing.T) *trial {
	name := strconv.FormatInt(l.trials.Add(1), 10)
	tr := l.trialAt(t, name)
	tr.must(exec.Command("cp", "-a", filepath.Join(l.dir, "template"), tr.dir).Run())
	log := tr.vendor
	l.mux.HandleFunc("/"+name+"/{what}/{which}", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("what")+"/"+r.PathValue("which") == log.holdAt.Load() && log.holding.CompareAndSwap(false, true) {
			defer func() { close(log.held); <-r.Context().Done() }()
		}
		log.mu.Lock()
		defer log.mu.Unlock()
		if r.PathValue("what") == "edit" {
			log.edited = append(log.edited, r.PathValue("which"))
			return
		}
		log.called = append(log.called, r.PathValue("which"))
		log.sleeper = log.sleeper || name == "1" && slices.Contains(tr.processes(), "sleep\x00600\x00")
		fmt.Fprint(w, len(log.called))
	})
	return tr
}

func (tr *trial) must(err error) {
	tr.Helper()
	if err != nil {
		tr.Fatal(err)
	}
}

func (tr *trial) run(program string, args ...string) string {
	tr.Helper()
	ctx, cancel := context.WithTimeout(tr.Context(), killTimeout)
	defer cancel()
	out, err := proc.Output(ctx, proc.Command{Args: append([]string{program}, args...), Dir: tr.repo, Env: tr.env})
	if err != nil {
		tr.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (tr *trial) landrail(args ...string) {
	tr.Helper()
	tr.run(tr.lab.landrail, args...)
}

func (tr *trial) runArgs() []string {
	return []string{"run", "--check", "! grep broken a.txt", "change a.txt"}
}

func (tr *trial) look() repoState {
	state := repoState{head: tr.run("git", "rev-parse", "HEAD"), index: tr.run("git", "ls-files", "--stage")}
	for i, name := range watchedFiles {
		content, _ := os.ReadFile(filepath.Join(tr.repo, name)) // none is ever empty, so "" is absent
		state.files[i] = string(content)
	}
	return state
}

// processes lists the command lines of those at work in the trial's folder. A
// sandbox shows its copy at the repository's own path, so its processes count.
func (tr *trial) processes() (commands []string) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if cwd, _ := os.Readlink("/proc/" + entry.Name() + "/cwd"); proc.Within(tr.dir, cwd) {
			command, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline")
			commands = append(commands, string(command))
		}
	}
	return commands
}

// A vendorLog is what the mock vendor heard from one trial's agents.
type vendorLog struct {
	mu             sync.Mutex
	called, edited []string
	sleeper        bool // an agent's stray process was seen alive, in the first trial

	// The first request for holdAt closes held, and is never answered.
	holdAt  atomic.Value
	holding atomic.Bool
	held    chan struct{}
}

func (v *vendorLog) calls() []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.called)
}

func (v *vendorLog) edits() []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.edited)
}

func (v *vendorLog) sawSleeper() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.sleeper
}
