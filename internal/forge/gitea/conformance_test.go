package gitea_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/forge/forgetest"
	"github.com/landrail/landrail/internal/forge/gitea"
	"github.com/landrail/landrail/internal/testenv/giteatest"
)

func TestConformanceOnARealGitea(t *testing.T) {
	server := giteatest.Start(t)
	t.Cleanup(server.Stop)
	w := world{server}
	w.addFile(t, forgetest.Upstream, "README.md", `{"content":"aGkK"}`)
	check(t, server.Fork())
	forgetest.Run(t, w, gitea.New)
}

type world struct{ server *giteatest.Server }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w world) Connection(login string) forge.Connection {
	return forge.Connection{URL: w.server.URL, Token: w.server.Tokens[login]}
}

func (w world) addFile(t testing.TB, repo forge.Repo, name, options string) (commit string) {
	owner, _ := repo.Split()
	reply, err := w.server.Call(owner, http.MethodPost, fmt.Sprintf("/repos/%s/contents/%s", repo, name), options)
	check(t, err)
	return gjson.GetBytes(reply, "commit.sha").String()
}

func (w world) Branch(t testing.TB, repo forge.Repo, name string) string {
	return w.addFile(t, repo, name+".txt", fmt.Sprintf(`{"content":"aGkK","branch":"main","new_branch":%q}`, name))
}

func (w world) Issue(t testing.TB, login, title, body string) int {
	number, err := w.server.Issue(login, title, body)
	check(t, err)
	return number
}

func (w world) CommentOnIssue(t testing.TB, login string, number int, body string) {
	check(t, w.server.Comment(login, number, body))
}

func (w world) Comment(t testing.TB, login string, number int, path, body string) {
	if path == "" {
		check(t, w.server.Comment(login, number, body))
	} else {
		check(t, w.server.LineComment(login, number, giteatest.Line{Path: path, Number: 1}, body))
	}
}

func (w world) Status(t testing.TB, commit, name string, passed bool) {
	check(t, w.server.Status(commit, name, map[bool]string{true: "success", false: "failure"}[passed], ""))
}

func (w world) Merge(t testing.TB, number int) { check(t, w.server.Merge(number)) }

func (w world) Close(t testing.TB, number int) { check(t, w.server.Close(number)) }
