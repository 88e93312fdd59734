package crash

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/engine"
	"github.com/landrail/landrail/internal/forge/forgetest"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/giteatest"
)

// TestKillFollow kills `follow`, and then the push that answers the comments, at one write to the disk after another.
func TestKillFollow(t *testing.T) {
	testenv.Slow(t)
	server := giteatest.Start(t)
	defer server.Stop()
	tr := newLab(t).trial(t)
	tr.useForge(server)
	// The words "exit status" make the agent get its change right at once.
	tr.landrail("run", "--check", "! grep broken a.txt", "mend the exit status")
	tr.landrail("accept", "1")
	tr.landrail("land", "1", "--commit", "--branch", "mend", "--push", "--pull-request")
	opened := tr.run("git", "rev-parse", "mend")
	const comments = 3
	for i := range comments {
		tr.must(server.Comment(forgetest.Writer, 1, fmt.Sprint("remark ", i)))
	}
	replies := func() int {
		listed, err := server.Call(forgetest.Owner, "GET", "/repos/"+string(forgetest.Upstream)+"/issues/1/comments", "")
		tr.must(err)
		return strings.Count(string(listed), "Followed up")
	}
	write := func(n int) point { return point{calls: []uint64{unix.SYS_FSYNC}, n: n} }

	for n := 1; tr.countRuns() == 1; n++ {
		if tr.kill(write(n), "follow", "1") < n {
			t.Fatalf("follow ended before its write %d, and was never killed with its run recorded", n)
		}
	}
	tr.landrail("resume", "2")
	tr.landrail("follow", "1")
	if runs, tip := tr.countRuns(), tr.run("git", "rev-parse", "mend"); runs != 2 || tip != opened || replies() != 0 {
		t.Fatalf("before acceptance there are %d runs and %d replies, and the branch is at %s", runs, replies(), tip)
	}

	tr.landrail("accept", "2")
	tr.landrail("land", "2", "--commit")
	amidReplies := false
	for n := 1; replies() < comments; n++ {
		if tr.kill(write(n), "land", "2", "--commit", "--push") < n {
			break
		}
		amidReplies = amidReplies || replies() > 0
	}
	tr.landrail("follow", "1")
	if runs := tr.countRuns(); runs != 2 || replies() != comments || !amidReplies {
		t.Errorf("there are %d runs and %d replies; a kill fell among the replies: %v", runs, replies(), amidReplies)
	}
	if parent := tr.run("git", "rev-parse", "origin/mend^"); parent != opened {
		t.Errorf("the pushed commit stands on %s, want %s", parent, opened)
	}
}

// useForge pushes the trial's repository to the server, and gives landrail the owner's token.
func (tr *trial) useForge(server *giteatest.Server) {
	token := server.Tokens[forgetest.Owner]
	tr.env = append(tr.env, "GITEA_TOKEN="+token)
	settings := filepath.Join(tr.dir, "landrail", "config.yaml")
	text, err := os.ReadFile(settings)
	tr.must(err)
	tr.must(privatefs.WriteFile(settings, fmt.Appendf(text, "forges: [{url: %q, kind: gitea}]\n", server.URL)))
	login := strings.Replace(server.URL, "://", "://"+forgetest.Owner+":"+token+"@", 1)
	tr.must(privatefs.WriteFile(filepath.Join(tr.dir, "home", ".git-credentials"), []byte(login+"\n")))
	tr.run("git", "config", "--global", "credential.helper", "store")
	tr.run("git", "remote", "add", "origin", server.URL+"/"+string(forgetest.Upstream)+".git")
	tr.run("git", "push", "-q", "-u", "origin", "main")
}

func (tr *trial) countRuns() int {
	runs, err := engine.Open(tr.Context(), filepath.Join(tr.dir, "landrail"))
	tr.must(err)
	defer runs.Close()
	listed, err := runs.Journal.Runs(tr.Context(), journal.Filter{})
	tr.must(err)
	return len(listed)
}
