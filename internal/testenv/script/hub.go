package script

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/forge/forgetest"
	"github.com/landrail/landrail/internal/testenv/forgemock"
)

const hubUsage = "hub start github|gitlab | issue TITLE BODY | comment USER PATH TEXT | job NAME LOG | merge | " +
	"trouble limit|empty|lost|none | show"

// hub plays GitHub or GitLab. Its verbs concern the newest request.
func hub(ts *testscript.TestScript, negated bool, args []string) {
	operands := map[string]int{"start": 1, "issue": 2, "comment": 3, "job": 2, "merge": 0, "trouble": 1, "show": 0}
	usage(ts, negated || len(args) == 0, hubUsage)
	verb, args := args[0], args[1:]
	count, known := operands[verb]
	server := worldOf(ts).hub
	usage(ts, !known || len(args) != count || server == nil && verb != "start", hubUsage)
	if verb == "start" {
		startHub(ts, forge.Kind(args[0]))
		return
	}
	newest := func() *forgemock.Request {
		if len(server.Requests) == 0 {
			ts.Fatalf("there is no request")
		}
		return server.Requests[len(server.Requests)-1]
	}
	server.Change(func() {
		switch verb {
		case "issue":
			fmt.Fprintln(ts.Stdout(), server.Issue(nil, forgetest.Outsider, args[0], args[1]))
		case "comment":
			server.AddNote(forgemock.Note{Number: newest().Number, Login: args[0], Path: args[1], Body: args[2]})
		case "job":
			server.AddJob(
				forgemock.Job{Repo: forgetest.Upstream, Commit: newest().HeadCommit, Name: args[0], Log: args[1]},
			)
		case "merge":
			newest().State = forge.Merged
		case "trouble":
			server.LimitedUntil, server.EmptyReplies, server.Outage = time.Time{}, args[0] == "empty", false
			server.FailsAfterWrite = args[0] == "lost"
			if args[0] == "limit" {
				server.LimitedUntil = time.Now().Add(time.Second)
			}
		case "show":
			ts.Check(json.NewEncoder(ts.Stdout()).Encode(struct {
				Requests []*forgemock.Request
				Notes    []*forgemock.Note
			}{server.Requests, server.Notes}))
		}
	})
}

// cleanups lets a server end with its script.
type cleanups struct{ *testscript.TestScript }

func (c cleanups) Cleanup(end func()) { c.Defer(end) }

func startHub(ts *testscript.TestScript, kind forge.Kind) {
	usage(ts, kind != forge.GitHub && kind != forge.GitLab, hubUsage)
	var server *forgemock.Server
	if kind == forge.GitHub {
		server = forgemock.NewGitHub(cleanups{ts}).Server
	} else {
		server = forgemock.NewGitLab(cleanups{ts}).Server
	}
	worldOf(ts).hub = server
	git, err := exec.LookPath("git")
	ts.Check(err)
	root, path := filepath.Join(ts.Getenv("WORK"), "hub"), string(forgetest.Upstream)+".git"
	ts.Check(ts.Exec("git", "init", "-q", "--bare", "-b", "main", filepath.Join(root, path)))
	server.HostGit(git, root)
	file, err := os.OpenFile(filepath.Join(ts.Getenv("LANDRAIL_HOME"), "config.yaml"), os.O_APPEND|os.O_WRONLY, 0o600)
	ts.Check(err)
	defer file.Close()
	_, err = fmt.Fprintf(file, "\nforges: [{url: %q, kind: %s, token_env: HUB_TOKEN}]\n", server.URL, kind)
	ts.Check(err)
	ts.Setenv("HUB_TOKEN", server.Connection(forgetest.Owner).Token)
	ts.Check(ts.Exec("git", "remote", "add", "origin", server.URL+"/"+path))
	ts.Check(ts.Exec("git", "push", "-q", "-u", "origin", "main"))
}
