package land

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/testenv"
)

func TestPushSendsExactlyTheCommitAndNeverForces(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	commit, rival := f.commit(files{"a": "1\n"}), f.commit(files{"a": "2\n"})
	must(t, f.advance(commit))
	f.sh(`git init -q --bare ../remote; git remote add origin ../remote; git tag -am v1 v1; git commit -qm later --allow-empty
		git config push.followTags true; git config remote.origin.push '+refs/heads/*:refs/heads/*'`)
	for range 2 {
		_, err := f.Push(t.Context(), "main", commit)
		must(t, err)
	}
	_, err := f.Push(t.Context(), "main", rival)
	wantFault(t, err, fault.LandFailed, "non-fast-forward")
	_, err = f.Push(t.Context(), "main", "") // would delete the branch
	wantFault(t, err, fault.InvalidInput)
	equal(t, commit+" refs/heads/main", f.sh(`git -C ../remote show-ref`))
}

func TestPushChoosesTheRemoteAsGitDoes(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	for _, step := range []struct{ setUp, want string }{
		{`git config branch.main.remote .`, ""},
		{`add only`, "only"},
		{`add second`, ""},
		{`add origin`, "origin"},
		{`add upstream; git config branch.main.remote upstream`, "upstream"},
		{`add default; git config remote.pushDefault default`, "default"},
		{`add fork; git config branch.main.pushRemote fork`, "fork"},
	} {
		f.sh(`add() { git init -q --bare ../$1; git remote add $1 ../$1; }; ` + step.setUp)
		remote, err := f.Push(t.Context(), "main", f.base)
		if equal(t, step.want, remote); step.want == "" {
			wantFault(t, err, fault.LandFailed, "remote")
		} else {
			equal(t, f.base, f.sh(`git -C ../$1 rev-parse main`, remote))
		}
	}
}

func TestPushUsesProxyAndCredentialsAndDoesNotAsk(t *testing.T) {
	t.Parallel()
	passwords := make(chan string, 10)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, ok := r.BasicAuth(); ok && r.URL.IsAbs() {
			passwords <- password
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer proxy.Close()
	origin := httptest.NewServer(http.NotFoundHandler())
	defer origin.Close()
	f := newFixture(t, nil)
	f.host = f.host.With("http_proxy="+proxy.URL, "GH_TOKEN=fake-token")
	f.sh(`git remote add origin $1/repo`, origin.URL)
	_, err := f.Push(t.Context(), "main", f.base)
	wantFault(t, err, fault.LandFailed, "terminal prompts disabled")

	f.sh(`git config credential.helper '!f() { echo username=me; echo password=$GH_TOKEN; }; f'`)
	_, err = f.Push(t.Context(), "main", f.base)
	wantFault(t, err, fault.LandFailed, "Authentication failed")
	equal(t, "fake-token", <-passwords)
}

func TestPushDoesTheWorkOfTheLFSHook(t *testing.T) {
	t.Parallel()
	f, bin := newFixture(t, nil), t.TempDir()
	writeFiles(t, bin, files{"git-lfs": "#!/bin/sh\necho \"no upload: $*\" >&2; exit 1\n"})
	f.write(files{".git/hooks/pre-push": "#!/bin/sh\ngit lfs pre-push \"$@\"\n"})
	f.sh(`git init -q --bare ../remote; git remote add origin ../remote`)
	f.host = f.host.With("PATH=" + bin + ":" + testenv.SystemPath)
	_, err := f.Push(t.Context(), "main", f.base)
	wantFault(t, err, fault.LandFailed, "no upload: push -- origin "+f.base)
	equal(t, "", f.sh(`git -C ../remote for-each-ref`))
}

func TestAnUnattendedProgramHasNoTerminalAndALimit(t *testing.T) {
	t.Parallel()
	env := testenv.Env(t)
	pid, sid := 0, 0
	_, err := unattended(t.Context(), 200*time.Millisecond, proc.Command{
		Args: []string{"sleep", "600"}, Env: env,
		Started: func(id int) { pid = id; sid, _ = unix.Getsid(id) },
	})
	if err == nil || err.Error() != "sleep did not finish within 200ms" || sid != pid {
		t.Errorf("got %v, with process %d in session %d", err, pid, sid)
	}
}

func TestPullRequest(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	r := Open(proc.Env{"PATH=" + bin, "GH_TOKEN=fake", "MODEL_API_KEY=fake"}, t.TempDir(), "")
	request := PullRequest{Base: "main", Head: "fix", Title: "--web $(title)", Body: "the body\n"}
	wantFault(t, r.CheckPullRequest(nil), fault.LandFailed, "gh", "pull_request")
	wantFault(t, r.CheckPullRequest([]string{"absent"}), fault.LandFailed, "absent")

	open := func(script string) (url, saw string, err error) {
		// A shell writes it: a file that this process has open for writing cannot be executed.
		must(t, proc.Run(t.Context(), proc.Command{
			Args: []string{"sh", "-c", `printf '#!/bin/sh\n%s\n' "$1" > gh; chmod +x gh`, "sh", script}, Dir: bin, Env: testenv.Env(t),
		}))
		url, err = r.PullRequest(t.Context(), request)
		data, _ := os.ReadFile(filepath.Join(bin, "gh.saw"))
		return url, string(data), err
	}
	url, saw, err := open(`read body; printf '%s|' "$@" "$body" "$GH_TOKEN" "$MODEL_API_KEY" > "$0.saw"; echo https://forge.test/pull/1`)
	must(t, err)
	equal(t, "https://forge.test/pull/1", url)
	equal(t, "pr|create|--base=main|--head=fix|--title=--web $(title)|--body-file=-|the body|fake||", saw)

	url, _, err = open(`printf 'a pull request for branch "fix" into branch "main" already exists:\nhttps://forge.test/pull/2\n' >&2; exit 1`)
	must(t, err)
	equal(t, "https://forge.test/pull/2", url)

	_, _, err = open(`echo not logged in >&2; exit 4`)
	wantFault(t, err, fault.LandFailed, "not logged in")

	request.Command = []string{filepath.Join(bin, "gh"), "own"}
	url, saw, err = open(`read body; echo "$*|$LANDRAIL_BASE|$LANDRAIL_HEAD|$LANDRAIL_TITLE|$body" > "$0.saw"; echo see https://forge.test/3 now`)
	must(t, err)
	equal(t, "https://forge.test/3", url)
	equal(t, "own|main|fix|--web $(title)|the body\n", saw)
}
