package script

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/forge/forgetest"
	"github.com/landrail/landrail/internal/testenv/giteatest"
)

const giteaUsage = "gitea start | fork | login USER | issue USER TITLE BODY | comment USER N TEXT | " +
	"line USER N PATH LINE TEXT | status N NAME STATE TEXT | merge N | close N | api USER METHOD PATH [JSON]"

func gitea(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) == 0, giteaUsage)
	verb, args := args[0], args[1:]
	server := worldOf(ts).gitea
	takes := func(count int) { usage(ts, len(args) != count || server == nil, giteaUsage) }
	number := func(at int) int {
		n, err := strconv.Atoi(args[at])
		ts.Check(err)
		return n
	}
	switch verb {
	case "start":
		startGitea(ts)
	case "fork":
		takes(0)
		ts.Check(server.Fork())
		ts.Check(ts.Exec("git", "remote", "rename", "origin", "upstream"))
		ts.Check(ts.Exec("git", "remote", "add", "origin", server.URL+"/"+string(forgetest.Fork)+".git"))
		logInToGitea(ts, forgetest.Outsider)
		ts.Check(ts.Exec("git", "fetch", "-q", "origin"))
	case "login":
		takes(1)
		logInToGitea(ts, args[0])
	case "issue":
		takes(3)
		opened, err := server.Issue(args[0], args[1], args[2])
		ts.Check(err)
		fmt.Fprintln(ts.Stdout(), opened)
	case "comment":
		takes(3)
		ts.Check(server.Comment(args[0], number(1), args[2]))
	case "line":
		takes(5)
		ts.Check(server.LineComment(args[0], number(1), giteatest.Line{Path: args[2], Number: number(3)}, args[4]))
	case "status":
		takes(4)
		path := fmt.Sprintf("/repos/%s/pulls/%d", forgetest.Upstream, number(0))
		request, err := server.Call(forgetest.Owner, http.MethodGet, path, "")
		ts.Check(err)
		ts.Check(server.Status(gjson.GetBytes(request, "head.sha").String(), args[1], args[2], args[3]))
	case "merge":
		takes(1)
		ts.Check(server.Merge(number(0)))
	case "close":
		takes(1)
		ts.Check(server.Close(number(0)))
	case "api":
		takes(min(max(len(args), 3), 4))
		reply, err := server.Call(args[0], args[1], args[2], strings.Join(args[3:], ""))
		ts.Check(err)
		fmt.Fprintf(ts.Stdout(), "%s", reply)
	default:
		usage(ts, true, giteaUsage)
	}
}

func startGitea(ts *testscript.TestScript) {
	server := giteatest.Start(worldOf(ts).t)
	ts.Defer(server.Stop)
	worldOf(ts).gitea = server
	ts.Setenv("GITEA", server.URL)
	file, err := os.OpenFile(
		filepath.Join(ts.Getenv("LANDRAIL_HOME"), "config.yaml"), os.O_APPEND|os.O_WRONLY, 0o600)
	ts.Check(err)
	defer file.Close()
	_, err = fmt.Fprintf(file, "\nforges: [{url: %q, kind: gitea}]\n", server.URL)
	ts.Check(err)
	logInToGitea(ts, forgetest.Owner)
	ts.Check(ts.Exec("git", "config", "--global", "credential.helper", "store"))
	ts.Check(ts.Exec("git", "remote", "add", "origin", server.URL+"/"+string(forgetest.Upstream)+".git"))
	ts.Check(ts.Exec("git", "push", "-q", "-u", "origin", "main"))
}

// logInToGitea gives a person's token to landrail and to git.
func logInToGitea(ts *testscript.TestScript, login string) {
	server := worldOf(ts).gitea
	ts.Setenv("GITEA_TOKEN", server.Tokens[login])
	stored := strings.Replace(server.URL, "://", "://"+login+":"+server.Tokens[login]+"@", 1)
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("HOME"), ".git-credentials"), []byte(stored+"\n"), 0o600))
}
