package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/testenv"
)

// A team is a bare repository and the keys of "person" and "worker", who trust each other.
type team struct {
	*testing.T
	host     proc.Env
	dir, url string
	signers  map[string]*sign.Signer
	trust    sign.Trust
}

func newTeam(t *testing.T) *team {
	testenv.Slow(t)
	t.Parallel()
	testenv.Program(t, "git")
	m := &team{T: t, host: testenv.Env(t), dir: t.TempDir(), signers: map[string]*sign.Signer{}}
	m.url = filepath.Join(m.dir, "remote.git")
	m.sh("git init -q --bare remote.git")
	var allowed strings.Builder
	for _, name := range []string{"person", "worker", "stranger"} {
		m.signers[name] = must(sign.Open(t.Context(), m.host, filepath.Join(m.dir, name), config.Signing{}))
		if name != "stranger" {
			allowed.WriteString(name + " " + m.signers[name].PublicKey() + "\n")
		}
	}
	m.trust = must(sign.ParseTrust(allowed.String()))
	return m
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// machine has a state folder of its own at every call.
func (m *team) machine(name string) *Remote {
	return must(Open(Options{Host: m.host, StateDir: m.TempDir(), URL: m.url, Signer: m.signers[name], Trust: m.trust}))
}

func (m *team) sh(script string) string {
	m.Helper()
	out, err := proc.Output(m.Context(), proc.Command{Args: []string{"sh", "-ec", script}, Dir: m.dir, Env: m.host})
	if err != nil {
		m.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// wrapGit puts a script in front of git for later machines. $GIT is the real one.
func (m *team) wrapGit(script string) {
	text := fmt.Sprintf("#!/bin/sh\nGIT=%s HERE=%s\n%s\nexec $GIT \"$@\"\n", must(m.host.LookPath("git")), m.dir, script)
	m.ok(os.WriteFile(filepath.Join(m.dir, "text"), []byte(text), 0o600))
	m.sh("mkdir bin && cat text >bin/git && chmod +x bin/git") // a file that we hold open cannot be run while another test forks
	m.host = m.host.With("PATH=" + filepath.Join(m.dir, "bin") + ":" + m.host.Get("PATH"))
}

func (m *team) ok(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *team) equal(what string, got, want any) {
	m.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(Checkpoint{})); diff != "" {
		m.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (m *team) refused(err error, code fault.Code, text string) {
	m.Helper()
	if !fault.Is(err, code) || fault.From(err).Next == "" || !strings.Contains(err.Error(), text) {
		m.Fatalf("got %v, want %s with %q and a next command", err, code, text)
	}
}

func says(text string) Entry {
	return Entry{Events: []Event{{Kind: "said", Body: must(json.Marshal(text))}}}
}

func (m *team) begin(r *Remote, id string, entries ...Entry) *Chain {
	m.Helper()
	chain := &Chain{Kind: Runs, ID: id}
	for _, entry := range entries {
		m.ok(r.Append(m.Context(), chain, entry))
	}
	return chain
}

func (m *team) readError(r *Remote, id string) error {
	_, err := r.Read(m.Context(), Runs, id)
	return err
}

// tree stores files, which script makes, in store.git.
func (m *team) tree(script string) string {
	return m.sh("git init -q --bare store.git; mkdir -p work; cd work; " + script + "; export GIT_DIR=../store.git GIT_WORK_TREE=.; git add -A; git write-tree")
}

// tamper replaces the last commit of run a with one whose files script has edited.
func (m *team) tamper(script string) {
	m.sh(`mkdir -p edit; cd edit; export GIT_DIR=../remote.git GIT_WORK_TREE=. ref=refs/landrail/runs/a; git read-tree --reset -u $ref
		` + script + `; git add -A; git update-ref $ref $(git commit-tree -p $ref^ -m edited $(git write-tree))`)
}

func TestAChainTravelsWithItsSignersFilesAndTrees(t *testing.T) {
	m := newTeam(t)
	person, worker, store := m.machine("person"), m.machine("worker"), filepath.Join(m.dir, "store.git")
	base, edited := m.tree("echo one >a; mkdir d; echo two >d/b"), m.tree("echo three >a")
	start := says("<ü\r\n\x00>")
	start.Trees, start.Store = []string{base, base}, store
	m.begin(person, "a", start)

	chain := must(worker.Read(t.Context(), Runs, "a"))
	log := "\x00\xff\ndone\n"
	m.ok(worker.Append(t.Context(), chain, Entry{Files: map[string][]byte{"1.log": []byte(log), "empty": nil}, Trees: []string{base, edited}, Store: store}))

	read := must(person.Read(t.Context(), Runs, "a"))
	m.equal("chain", read, chain)
	m.equal("events", read.Checkpoints[0].Events, start.Events)
	m.equal("signers", []string{read.Checkpoints[0].Signer.Principal, read.Checkpoints[1].Signer.Principal}, []string{"person", "worker"})
	m.equal("trees", read.Trees(), []string{base, edited})
	m.equal("a tree's files", m.sh(fmt.Sprintf("git --git-dir %s show %s:a %[2]s:d/b", person.Store(), edited)), "three\ntwo")
	files := map[string]string{}
	m.ok(person.Files(t.Context(), read.Checkpoints, func(name string, content []byte) error { files[name] = string(content); return nil }))
	m.equal("files", files, map[string]string{"1.log": log, "empty": ""})
	m.equal("list", must(worker.List(t.Context(), Runs)), map[string]string{"a": chain.Tip()})
	m.equal("another kind", must(worker.Read(t.Context(), Schedules, "a")).Tip(), "")
	m.sh("git -C remote.git fsck --strict")

	m.ok(os.WriteFile(filepath.Join(m.dir, "allowed"), []byte("worker "+m.signers["worker"].PublicKey()), 0o600))
	testenv.Program(t, "ssh-keygen")
	m.sh(`at=refs/landrail/runs/a:checkpoint.json; git -C remote.git show $at.sig >sig
		git -C remote.git show $at | ssh-keygen -Y verify -f allowed -I worker -n landrail-checkpoint -s sig`)
}

func TestABaseIsSentOnce(t *testing.T) {
	m := newTeam(t)
	m.sh("git -C remote.git config receive.unpackLimit 1") // keeps each push as it came
	person, store := m.machine("person"), filepath.Join(m.dir, "store.git")
	start := Entry{Trees: []string{m.tree("head -c 1000000 /dev/urandom >large")}, Store: store}
	m.begin(person, "a", start, says("between"), Entry{Trees: []string{m.tree("echo new >small")}, Store: store})
	m.begin(person, "b", start)
	m.equal("large packs", m.sh("find remote.git -name '*.pack' -size +512k | wc -l"), "1")
	m.equal("large packs here", m.sh("find "+person.Store()+" -name '*.pack' -size +512k | wc -l"), "1")
}

func TestOneOfManyWritersWins(t *testing.T) {
	m := newTeam(t)
	m.begin(m.machine("person"), "a", says("start"))
	var appended, claimed atomic.Int32
	var racing sync.WaitGroup
	begin, shared := make(chan struct{}), m.machine("worker")
	for _, worker := range []*Remote{shared, shared, m.machine("worker"), m.machine("worker"), m.machine("person")} {
		chain := must(worker.Read(t.Context(), Runs, "a"))
		racing.Go(func() {
			<-begin
			if err := worker.Append(t.Context(), chain, says("the same")); err == nil {
				appended.Add(1)
			} else if !errors.Is(err, ErrMoved) || len(chain.Checkpoints) != 1 {
				t.Errorf("a loser got %v, and has %d checkpoints", err, len(chain.Checkpoints))
			}
			if won, err := worker.Claim(t.Context(), "grant 1"); err != nil {
				t.Error(err)
			} else if won {
				claimed.Add(1)
			}
		})
	}
	close(begin)
	racing.Wait()
	m.equal("winners", []int32{appended.Load(), claimed.Load()}, []int32{1, 1})
	m.equal("checkpoints", len(must(shared.Read(t.Context(), Runs, "a")).Checkpoints), 2)
	m.equal("another claim", must(shared.Claim(t.Context(), "grant 2")), true)
	m.equal("the same again", must(shared.Claim(t.Context(), "grant 2")), false)
	m.refused(shared.Append(t.Context(), &Chain{Kind: Runs, ID: "a"}, says("a second start")), fault.RunBusy, "another writer")
}

func TestAPushWithNoAnswerIsSettledByReadingBack(t *testing.T) {
	m := newTeam(t)
	m.wrapGit(`case "$*" in *" push "*)
		if rm $HERE/lose-request 2>/dev/null; then exit 128; fi
		if rm $HERE/lose-answer 2>/dev/null; then $GIT "$@" >/dev/null; exit 128; fi
	esac`)
	worker := m.machine("worker")
	chain := m.begin(worker, "a", says("start"))
	for _, loss := range []string{"lose-request", "lose-answer"} {
		m.sh("touch " + loss)
		m.ok(worker.Append(t.Context(), chain, says(loss)))
		m.sh("! test -e " + loss + "; touch " + loss)
		m.equal("claim after "+loss, must(worker.Claim(t.Context(), loss)), true)
	}
	m.equal("chain", must(m.machine("person").Read(t.Context(), Runs, "a")), chain)
	m.equal("checkpoints", len(chain.Checkpoints), 3)
}

func TestOperationsTakeFewGitCommands(t *testing.T) {
	m := newTeam(t)
	person := m.machine("person")
	for _, id := range []string{"a", "b", "c"} {
		m.begin(person, id, says("one"), says("two"))
	}
	m.wrapGit(`echo >>$HERE/commands`)
	worker := m.machine("worker")
	count := func() string { return m.sh("wc -l <commands; rm commands") }
	results := must(worker.ReadAll(t.Context(), Runs, "a", "b", "c"))
	m.equal("to read three chains", count(), "4") // one asks for git's version, once in a process
	m.ok(worker.Append(t.Context(), results[2].Chain, says("three")))
	m.equal("to append", count(), "3") // one reads the hooks of a remote on this machine
	m.ok(m.readError(worker, "c"))
	m.equal("to read again", count(), "2")
}

func TestAChangedRecordIsRefused(t *testing.T) {
	for name, test := range map[string]struct {
		change func(m *team)
		code   fault.Code
		text   string
	}{
		"an event":     {func(m *team) { m.tamper("sed s/two/2/ checkpoint.json >new; mv new checkpoint.json") }, fault.CheckpointInvalid, "does not match"},
		"no signature": {func(m *team) { m.tamper("rm checkpoint.json.sig") }, fault.CheckpointInvalid, "no file checkpoint.json.sig"},
		"too large":    {func(m *team) { m.tamper("head -c 17000000 /dev/zero >checkpoint.json") }, fault.CheckpointInvalid, "larger than"},
		"another run's": {func(m *team) {
			m.sh("git -C remote.git update-ref refs/landrail/runs/a refs/landrail/runs/b")
		}, fault.CheckpointInvalid, "signed for"},
		"cut short": {func(m *team) {
			m.sh("git -C remote.git update-ref refs/landrail/runs/a refs/landrail/runs/a^")
		}, fault.CheckpointInvalid, "has lost"},
		"removed": {func(m *team) { m.sh("git -C remote.git update-ref -d refs/landrail/runs/a") }, fault.CheckpointInvalid, "was removed"},
		"a stranger's": {func(m *team) {
			stranger := m.machine("stranger")
			m.ok(stranger.Append(m.Context(), must(stranger.Read(m.Context(), Runs, "a")), says("three")))
		}, fault.SignerUntrusted, "SHA256:"},
		"a newer format": {func(m *team) {
			const newer = `{"format":2,"events":"of another shape"}`
			m.tamper(fmt.Sprintf("printf %%s '%s' >checkpoint.json; echo '%s' >checkpoint.json.sig", newer, must(m.signers["worker"].Sign(Namespace, []byte(newer)))))
		}, fault.FormatTooNew, "format 2"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newTeam(t)
			person := m.machine("person")
			m.begin(person, "a", says("one"), says("two"))
			m.begin(person, "b", says("one"))
			test.change(m)
			results := must(person.ReadAll(t.Context(), Runs, "a", "b"))
			m.refused(results[0].Err, test.code, test.text)
			m.ok(results[1].Err)
			if next := fault.From(results[0].Err).Next; strings.Contains(next, " push ") {
				m.sh(next)
				m.ok(m.readError(person, "a"))
			}
		})
	}
}

func TestAChangedFileIsRefused(t *testing.T) {
	m := newTeam(t)
	m.begin(m.machine("worker"), "a", says("one"), Entry{Files: map[string][]byte{"1.log": []byte("failed")}})
	m.tamper("echo passed >files/1.log")
	person := m.machine("person")
	err := person.Files(t.Context(), must(person.Read(t.Context(), Runs, "a")).Checkpoints, func(string, []byte) error { return nil })
	m.refused(err, fault.CheckpointInvalid, "not the file that was signed")
}

func TestBadInputReachesNoRemote(t *testing.T) {
	m := newTeam(t)
	person := m.machine("person")
	for _, id := range []string{"", "../heads/main", "-x", "a b", "*", "a.lock", "a..b"} {
		m.refused(m.readError(person, id), fault.InvalidInput, "not the id")
		m.refused(person.Append(t.Context(), &Chain{Kind: Runs, ID: id}, Entry{}), fault.InvalidInput, "not the id")
	}
	for text, entry := range map[string]Entry{
		"plain file name": {Files: map[string][]byte{"../x": nil}},
		"id of a tree":    {Trees: []string{"HEAD"}},
		"at most 16 MiB":  says(strings.Repeat("x", maxStatement)),
	} {
		m.refused(person.Append(t.Context(), &Chain{Kind: Runs, ID: "a"}, entry), fault.InvalidInput, text)
	}
	m.equal("refs", m.sh("git -C remote.git for-each-ref"), "")
}

func TestARemoteThatDoesNotServeIsReported(t *testing.T) {
	m := newTeam(t)
	m.sh(`printf '#!/bin/sh\necho closed for the night >&2; exit 1\n' >remote.git/hooks/pre-receive; chmod +x remote.git/hooks/pre-receive`)
	won, err := m.machine("worker").Claim(t.Context(), "grant")
	m.refused(err, fault.RemoteUnreachable, "closed for the night")
	m.equal("won", won, false)

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/silent") {
			<-r.Context().Done()
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	m.sh(`printf '#!/bin/sh\ntouch %s/asked\n' "$PWD" >ask; chmod +x ask; git config --global core.askPass "$PWD/ask"`)
	m.host = m.host.With("GIT_ASKPASS=" + filepath.Join(m.dir, "ask"))
	m.url = strings.Replace(server.URL, "//", "//a-token@", 1) + "/locked"
	err = m.readError(m.machine("worker"), "a")
	m.refused(err, fault.RemoteUnreachable, "prompts disabled")
	m.equal("shows the token", strings.Contains(err.Error()+fault.From(err).Next, "a-token"), false)
	m.sh("! test -e asked")

	m.url = server.URL + "/silent"
	worker := m.machine("worker")
	worker.askTime = 200 * time.Millisecond
	m.refused(m.readError(worker, "a"), fault.RemoteUnreachable, "no answer within")
}

func TestTheLocalCopyIsRepacked(t *testing.T) {
	m := newTeam(t)
	person := m.machine("person")
	chain := m.begin(person, "a", says("one"))
	m.sh(fmt.Sprintf(`for i in $(seq %d); do printf 'blob\ndata <<E\n%%s\nE\ncheckpoint\n' $i; done |
		git --git-dir %s -c fastimport.unpackLimit=0 -c core.fsync=none fast-import --quiet`, maxPackFiles/2+1, person.Store()))
	m.ok(person.Append(t.Context(), chain, says("two")))
	m.equal("packs", len(must(filepath.Glob(filepath.Join(person.Store(), "objects", "pack", "*.pack")))), 1)
	m.equal("chain", must(person.Read(t.Context(), Runs, "a")), chain)
}

func FuzzParseStatement(f *testing.F) {
	const ref = "refs/landrail/runs/a"
	f.Add([]byte(`{"format":1,"ref":"` + ref + `","previous":"","files":{"1.log":"0"},"trees":["` + strings.Repeat("a", 40) + `"]}`))
	f.Add([]byte(`{"format":1,"ref":"` + ref + `","files":{"../x":""}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := parseStatement(ref, data)
		if err != nil {
			return
		}
		for name := range s.Files {
			if !filepath.IsLocal(name) || filepath.Base(name) != name {
				t.Errorf("admitted the file %q", name)
			}
		}
		if ids := s.Previous + strings.Join(s.Trees, ""); strings.Trim(ids, "0123456789abcdef") != "" || len(ids)%40 != 0 {
			t.Errorf("admitted the ids %q", ids)
		}
	})
}
