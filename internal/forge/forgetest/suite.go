package forgetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/forge"
)

// Run checks the client that connect makes against a fresh World.
func Run(t *testing.T, world World, connect func(forge.Connection) (forge.Forge, error)) {
	s := suite{world: world, connect: connect}
	t.Run("Repositories", s.repositories)
	t.Run("Issue", s.issue)
	t.Run("ExpiredToken", s.expiredToken)
	t.Run("BadReplies", s.badReplies)
	t.Run("Requests", s.requests)
}

type suite struct {
	world   World
	connect func(forge.Connection) (forge.Forge, error)
}

func (s suite) as(t *testing.T, login string) forge.Forge {
	return s.through(t, s.world.Connection(login))
}

func (s suite) through(t *testing.T, connection forge.Connection) forge.Forge {
	if connection.HTTP == nil {
		connection.HTTP = forge.NewHTTPClient(connection.URL)
	}
	client, err := s.connect(connection)
	check(t, err)
	return client
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func failsWith(t *testing.T, err error, reason forge.Reason) {
	t.Helper()
	if !forge.Is(err, reason) || fault.From(err).Next == "" {
		t.Errorf("got %v, want %q with advice", err, reason)
	}
}

func (s suite) repositories(t *testing.T) {
	client := s.as(t, Outsider)
	login, err := client.User(t.Context())
	check(t, err)
	equal(t, "user", login, Outsider)
	for repo, parent := range map[forge.Repo]forge.Repo{Upstream: "", Fork: Upstream} {
		got, err := client.Repository(t.Context(), repo)
		check(t, err)
		equal(t, "repository", got, forge.Repository{Repo: repo, DefaultBranch: "main", Parent: parent})
	}
	_, err = client.Repository(t.Context(), "owner/missing")
	failsWith(t, err, forge.NotFound)
}

func (s suite) issue(t *testing.T) {
	number := s.world.Issue(t, Outsider, "It crashes", "Steps: ünïcode")
	issue, err := s.as(t, Owner).Issue(t.Context(), Upstream, number)
	check(t, err)
	equal(t, "comments of a new issue", len(issue.Comments), 0)
	speakers := []string{Owner, Outsider, Writer, Outsider, Writer}
	for i, login := range speakers {
		s.world.CommentOnIssue(t, login, number, fmt.Sprint("remark ", i))
	}
	// A forge may tell an administrator more than it tells others. Access that it does not confirm counts as none.
	_, hides := s.world.(interface{ HidesWritersFromOutsiders() })
	for _, reader := range []string{Owner, Writer, Outsider} {
		issue, err := s.as(t, reader).Issue(t.Context(), Upstream, number)
		check(t, err)
		equal(t, "text", issue.Title+"|"+issue.Body, "It crashes|Steps: ünïcode")
		equal(t, "author", issue.Author, forge.Author{Login: Outsider})
		equal(t, "open, with its number and address", !issue.Closed && issue.Number == number && issue.URL != "", true)
		if len(issue.Comments) != len(speakers) {
			t.Fatalf("%s reads %+v", reader, issue.Comments)
		}
		for i, login := range speakers {
			equal(t, "body", issue.Comments[i].Body, fmt.Sprint("remark ", i))
			confirmed := login == Owner || login == Writer && (!hides || reader != Outsider)
			equal(t, "to "+reader, issue.Comments[i].Author, forge.Author{Login: login, CanWrite: confirmed})
		}
	}
	_, err = s.as(t, Owner).Issue(t.Context(), Upstream, 9999)
	failsWith(t, err, forge.NotFound)
}

func (s suite) expiredToken(t *testing.T) {
	connection := s.world.Connection(Owner)
	connection.Token = strings.Repeat("0", 40)
	_, err := s.through(t, connection).Request(t.Context(), Upstream, 1)
	failsWith(t, err, forge.BadToken)
}

// A canned transport gives every call the same reply.
type canned struct {
	status int
	body   string
}

func (c canned) RoundTrip(request *http.Request) (*http.Response, error) {
	header := http.Header{"Content-Type": {"application/json"}}
	if c.status == http.StatusTooManyRequests {
		header.Set("Retry-After", "600")
	}
	body := io.NopCloser(strings.NewReader(c.body))
	return &http.Response{StatusCode: c.status, Header: header, Body: body, Request: request}, nil
}

func (s suite) badReplies(t *testing.T) {
	for reply, reason := range map[canned]forge.Reason{
		{http.StatusTooManyRequests, `{"message":"slow down"}`}: forge.RateLimited,
		{http.StatusBadGateway, "<html>down</html>"}:            forge.Unavailable,
		{http.StatusOK, ""}:                     forge.Unavailable,
		{http.StatusOK, "{}"}:                   forge.Unavailable,
		{http.StatusOK, "<html>sign in</html>"}: forge.Unavailable,
	} {
		connection := s.world.Connection(Owner)
		connection.HTTP = &http.Client{Transport: reply}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // a client must not wait for the limit to end
		_, err := s.through(t, connection).Request(ctx, Upstream, 1)
		cancel()
		failsWith(t, err, reason)
		if failure, ok := errors.AsType[*forge.Error](err); ok && reason == forge.RateLimited {
			equal(t, "the limit's end is known", failure.RetryAt.After(time.Now()), true)
		}
	}
}

// requests opens two from branches of the same name, so that a client which ignores the repository confuses them.
func (s suite) requests(t *testing.T) {
	own := s.open(t, Writer, forge.Head{Repo: Upstream, Branch: "topic"}, false)
	forked := s.open(t, Outsider, forge.Head{Repo: Fork, Branch: "topic"}, true)
	t.Run("Comments", func(t *testing.T) { s.comments(t, forked) })
	t.Run("Failures", func(t *testing.T) { s.failures(t, own) })

	s.world.Close(t, forked.Number)
	s.world.Merge(t, own.Number)
	client := s.as(t, Writer)
	for state, opened := range map[forge.State]forge.Request{forge.Merged: own, forge.Closed: forked} {
		read, err := client.Request(t.Context(), Upstream, opened.Number)
		check(t, err)
		equal(t, "state", read.State, state)
		equal(t, "conflicts after the end", read.Conflicts, false)
		found, err := client.FindRequest(t.Context(), Upstream, opened.Head, "main")
		check(t, err)
		if found == nil || found.Number != opened.Number || found.State != state {
			t.Errorf("found %+v for the %s request", found, state)
		}
	}
	_, err := client.Request(t.Context(), Upstream, 9999)
	failsWith(t, err, forge.NotFound)
}

func (s suite) open(t *testing.T, login string, head forge.Head, draft bool) forge.Request {
	client, commit := s.as(t, login), s.world.Branch(t, head.Repo, head.Branch)
	found, err := client.FindRequest(t.Context(), Upstream, head, "main")
	check(t, err)
	equal(t, "the request before it is opened", found, nil)

	proposal := forge.Proposal{Head: head, Base: "main", Title: "Add a topic", Body: "Why.", Draft: draft}
	opened, err := client.OpenRequest(t.Context(), Upstream, proposal)
	check(t, err)
	again, err := client.OpenRequest(t.Context(), Upstream, proposal)
	check(t, err)
	equal(t, "the request that a retry gives", again.Number, opened.Number)

	read, err := client.Request(t.Context(), Upstream, opened.Number)
	check(t, err)
	equal(t, "has an address", opened.URL != "", true)
	equal(t, "request", read, forge.Request{
		Number: opened.Number, URL: opened.URL, Title: "Add a topic", Body: "Why.", State: forge.Open,
		Draft: draft, Head: head, HeadCommit: commit, Base: "main",
		Conflicts: read.Conflicts, // a forge may still be working that out
	})
	return read
}

func (s suite) comments(t *testing.T, request forge.Request) {
	client := s.as(t, Outsider)
	list := func() []forge.Comment {
		comments, err := client.Comments(t.Context(), Upstream, request.Number)
		check(t, err)
		return comments
	}
	equal(t, "comments of a new request", len(list()), 0)
	type remark struct{ login, path string }
	remarks := map[string]remark{
		"a": {Writer, ""}, "b": {Outsider, ""}, "c": {Owner, ""},
		"d": {Writer, "topic.txt"}, "e": {Outsider, "topic.txt"}, "f": {Owner, "topic.txt"},
	}
	for body, r := range remarks {
		s.world.Comment(t, r.login, request.Number, r.path, body)
	}
	comments, ids := list(), map[string]bool{}
	for _, comment := range comments {
		r := remarks[comment.Body]
		equal(t, "author", comment.Author, forge.Author{Login: r.login, CanWrite: r.login != Outsider})
		equal(t, "path", comment.Path, r.path)
		equal(t, "is on the first line", comment.Line == 1, r.path != "")
		ids[comment.ID] = true
	}
	if len(comments) != len(remarks) || len(ids) != len(remarks) {
		t.Fatalf("got %+v", comments)
	}
	named := func(body string) forge.Comment {
		return comments[slices.IndexFunc(comments, func(c forge.Comment) bool { return c.Body == body })]
	}
	for _, to := range []forge.Comment{{}, named("a"), named("d")} {
		body := "answer to " + to.Body + "."
		posted, err := client.Reply(t.Context(), Upstream, request.Number, to, body)
		check(t, err)
		answers := slices.DeleteFunc(list(), func(c forge.Comment) bool { return !strings.Contains(c.Body, body) })
		if len(answers) != 1 {
			t.Fatalf("%q is listed as %+v", body, answers)
		}
		equal(t, "the answer's id", answers[0].ID, posted.ID)
		equal(t, "the answer's path", answers[0].Path, to.Path)
		equal(t, "the answer's author", answers[0].Author.Login, Outsider)
	}
}

func (s suite) failures(t *testing.T, request forge.Request) {
	failed := func() string {
		failures, err := s.as(t, Writer).Failures(t.Context(), Upstream, request)
		check(t, err)
		var names []string
		for _, failure := range failures {
			equal(t, "has an id", failure.ID != "", true)
			names = append(names, failure.Name)
		}
		slices.Sort(names)
		return strings.Join(names, " ")
	}
	equal(t, "failures before any status", failed(), "")
	for _, name := range []string{"build", "flaky", "lint", "unit"} {
		s.world.Status(t, request.HeadCommit, name, false)
	}
	s.world.Status(t, request.HeadCommit, "docs", true)
	s.world.Status(t, request.HeadCommit, "flaky", true)
	equal(t, "failures", failed(), "build lint unit")
}
