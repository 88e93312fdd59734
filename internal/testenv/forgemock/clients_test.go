package forgemock_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/testenv/forgemock"
	"github.com/landrail/landrail/internal/forge/forgetest"
	"github.com/landrail/landrail/internal/forge/github"
	"github.com/landrail/landrail/internal/forge/gitlab"
)

const upstream = forgetest.Upstream

func TestGitHubConforms(t *testing.T) { forgetest.Run(t, forgemock.NewGitHub(t), github.New) }

func TestGitLabConforms(t *testing.T) { forgetest.Run(t, forgemock.NewGitLab(t), gitlab.New) }

// A scene is a server with one request, which the client's user has opened from the fork.
type scene struct {
	*forgemock.Server
	client  forge.Forge
	request forge.Request
}

func newScene(t *testing.T, kind forge.Kind, login string) scene {
	server, connect := forgemock.NewGitHub(t).Server, github.New
	if kind == forge.GitLab {
		server, connect = forgemock.NewGitLab(t).Server, gitlab.New
	}
	client, err := connect(server.Connection(login))
	check(t, err)
	server.Branch(t, forgetest.Fork, "topic")
	request, err := client.OpenRequest(t.Context(), upstream, proposal("topic"))
	check(t, err)
	return scene{server, client, request}
}

func proposal(branch string) forge.Proposal {
	return forge.Proposal{Head: forge.Head{Repo: forgetest.Fork, Branch: branch}, Base: "main", Title: "Title"}
}

func onBoth(t *testing.T, test func(*testing.T, scene)) {
	for _, kind := range []forge.Kind{forge.GitHub, forge.GitLab} {
		t.Run(string(kind), func(t *testing.T) { test(t, newScene(t, kind, forgetest.Writer)) })
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func (s scene) note(note forgemock.Note) *forgemock.Note {
	note.Number = s.request.Number
	if note.Login == "" {
		note.Login = forgetest.Writer
	}
	return s.AddNote(note)
}

// comments describes each comment as its body, line, verdict, and whether it is resolved and by a writer.
func (s scene) comments(t *testing.T) []string {
	comments, err := s.client.Comments(t.Context(), upstream, s.request.Number)
	check(t, err)
	var described []string
	for _, c := range comments {
		described = append(described,
			fmt.Sprintf("%s:%d%s resolved=%t writer=%t", c.Body, c.Line, c.Verdict, c.Resolved, c.Author.CanWrite))
	}
	return described
}

func (s scene) failures(t *testing.T) map[string]string {
	failures, err := s.client.Failures(t.Context(), upstream, s.request)
	check(t, err)
	texts := map[string]string{}
	for _, failure := range failures {
		texts[failure.Name] = failure.Summary + failure.Log
	}
	return texts
}

func TestThreads(t *testing.T) {
	onBoth(t, func(t *testing.T, s scene) {
		s.note(forgemock.Note{Path: "a", Body: "open", Login: forgemock.Reader})
		s.note(forgemock.Note{Path: "a", Body: "outdated", Outdated: true})
		first := s.note(forgemock.Note{Path: "a", Body: "settled", Resolved: true})
		s.note(forgemock.Note{Path: "a", Body: "agreed", First: first.ID})
		equal(t, s.comments(t), []string{
			"open:1 resolved=false writer=false", "outdated:0 resolved=false writer=true",
			"settled:1 resolved=true writer=true", "agreed:1 resolved=true writer=true",
		})
		comments, err := s.client.Comments(t.Context(), upstream, s.request.Number)
		check(t, err)
		_, err = s.client.Reply(t.Context(), upstream, s.request.Number, comments[3], "an answer to an answer")
		check(t, err)
		equal(t, s.Notes[4].First, first.ID)
	})
}

func TestLogIsBoundedAndStorageGetsNoToken(t *testing.T) {
	onBoth(t, func(t *testing.T, s scene) {
		log := strings.Repeat("noise\n", forge.MaxLog) + "the cause\n"
		s.AddJob(forgemock.Job{Repo: upstream, Commit: s.request.HeadCommit, Name: "unit", Log: log})
		got := s.failures(t)["unit"]
		equal(t, len(got) <= forge.MaxLog && strings.HasSuffix(got, "noise\nthe cause\n"), true)
		equal(t, len(s.StorageCalls), 1)
		equal(t, strings.Contains(fmt.Sprint(s.StorageCalls), "token-of"), false)
	})
}

func TestRateLimitGivesItsEnd(t *testing.T) {
	onBoth(t, func(t *testing.T, s scene) {
		s.LimitedUntil = time.Now().Add(time.Hour).Truncate(time.Second)
		_, err := s.client.Comments(t.Context(), upstream, s.request.Number)
		failure, _ := errors.AsType[*forge.Error](err)
		if !forge.Is(err, forge.RateLimited) || !failure.RetryAt.Equal(s.LimitedUntil) {
			t.Errorf("got %v", err)
		}
		s.LimitedUntil = time.Time{}
		equal(t, s.comments(t), nil)
	})
}

func TestLostReplyRepeatsNoWrite(t *testing.T) {
	onBoth(t, func(t *testing.T, s scene) {
		s.LoseReplies = true
		s.Branch(t, forgetest.Fork, "second")
		request, err := s.client.OpenRequest(t.Context(), upstream, proposal("second"))
		check(t, err)
		equal(t, len(s.Requests), 2)
		equal(t, request.Number, s.Requests[1].Number)
		_, err = s.client.Reply(t.Context(), upstream, request.Number, forge.Comment{}, "once")
		equal(t, forge.Is(err, forge.Unavailable), true)
		equal(t, len(s.Notes), 1)
	})
}

func TestDeletedBranchAndForkAndConflicts(t *testing.T) {
	onBoth(t, func(t *testing.T, s scene) {
		_, err := s.client.OpenRequest(t.Context(), upstream, proposal("deleted"))
		if !forge.Is(err, forge.Refused) ||
			!strings.Contains(err.Error(), "head is invalid") && !strings.Contains(err.Error(), "does not exist") {
			t.Errorf("got %v", err)
		}
		equal(t, s.request.Conflicts, false)
		s.Requests[0].Head.Repo, s.Requests[0].Conflicts = "", true
		request, err := s.client.Request(t.Context(), upstream, s.request.Number)
		check(t, err)
		equal(t, request.Head, forge.Head{Branch: "topic"})
		equal(t, request.Conflicts, true)
		_, err = s.client.Issue(t.Context(), upstream, s.request.Number)
		equal(t, forge.Is(err, forge.NotFound), true)
	})
}

func TestGitHubReviewsAsSeenFromAFork(t *testing.T) {
	s := newScene(t, forge.GitHub, forgetest.Outsider)
	s.note(forgemock.Note{Review: "PENDING", Body: "unsent"})
	s.note(forgemock.Note{Review: "PENDING", Body: "unsent", Path: "a"})
	s.note(forgemock.Note{Review: "CHANGES_REQUESTED", Body: "no"})
	s.note(forgemock.Note{Review: "DISMISSED", Body: "old"})
	s.note(forgemock.Note{Review: "APPROVED", Body: "yes", Login: forgemock.Reader})
	equal(t, s.comments(t), []string{
		"no:0changes_requested resolved=false writer=true", "old:0 resolved=true writer=true",
		"yes:0approved resolved=false writer=false",
	})
}

func TestGitHubAPIAddress(t *testing.T) {
	for web, want := range map[string]string{
		"https://github.com":         "https://api.github.com/",
		"https://example.ghe.com":    "https://api.example.ghe.com/",
		"https://github.com.example": "https://github.com.example/api/v3/",
	} {
		equal(t, github.APIAddress(web), want)
	}
}

func TestGitLabRunsNoQuickAction(t *testing.T) {
	s := newScene(t, forge.GitLab, forgetest.Writer)
	thread := forge.Comment{Thread: fmt.Sprint(s.note(forgemock.Note{Path: "a"}).ID)}
	for i, text := range []string{"/merge", " \n /approve", "a\r\n/CLOSE\r\n", "a\n\r/\rmerge", "```\n/a\n```\n/b"} {
		next := proposal(fmt.Sprint("branch", i))
		next.Body = text
		s.Branch(t, next.Head.Repo, next.Head.Branch)
		_, err := s.client.OpenRequest(t.Context(), upstream, next)
		check(t, err)
		for _, to := range []forge.Comment{{}, thread} {
			posted, err := s.client.Reply(t.Context(), upstream, s.request.Number, to, text)
			check(t, err)
			equal(t, strings.Count(posted.Body, "/"), strings.Count(text, "/"))
		}
	}
	equal(t, s.Commands, nil)
}

func TestGitLabLeavesOutSystemAndInternalNotes(t *testing.T) {
	s := newScene(t, forge.GitLab, forgetest.Writer)
	s.note(forgemock.Note{Body: "added 1 commit", System: true})
	s.note(forgemock.Note{Body: "for members", Internal: true})
	s.note(forgemock.Note{Body: "for all"})
	equal(t, s.comments(t), []string{"for all:0 resolved=false writer=true"})
}

func TestGitLabPipelines(t *testing.T) {
	s := newScene(t, forge.GitLab, forgetest.Writer)
	head := s.request.HeadCommit
	s.Requests[0].Pipeline = &forgemock.Pipeline{Commit: "merged", Parent: head, YAMLErrors: "no jobs"}
	equal(t, s.failures(t), map[string]string{"pipeline": "no jobs"})

	s.AddJob(forgemock.Job{Repo: forgetest.Fork, Commit: head, Name: "in the fork", Log: "a"})
	s.AddJob(forgemock.Job{Repo: forgetest.Fork, Commit: head, Name: "optional", Log: "b", MayFail: true})
	s.AddJob(forgemock.Job{Repo: upstream, Commit: "merged", Name: "on the merge", Log: "c"})
	equal(t, s.failures(t), map[string]string{"in the fork": "a", "on the merge": "c"})

	s.Requests[0].Pipeline.Parent = "an earlier head"
	equal(t, s.failures(t), map[string]string{"in the fork": "a"})
}
