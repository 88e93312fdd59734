package forgemock

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/forge/forgetest"
)

// Reader is a member of the project who may not push: a triager on GitHub, a reporter on GitLab.
const Reader = "reader"

type issue struct{ login, title, body string }

// A Request is a pull or merge request into forgetest.Upstream.
type Request struct {
	forge.Request
	// Pipeline is GitLab's latest pipeline for the request, or nil.
	Pipeline *Pipeline
}

// A Pipeline is a failed pipeline of GitLab that tested the merge of Parent, as the commit Commit.
type Pipeline struct{ Commit, Parent, YAMLErrors string }

// A Note is a comment, a line comment or a review.
type Note struct {
	ID, Number        int
	Login, Path, Body string
	// First is the ID of the first note of the thread that this one answers, or 0.
	First int
	// Review is the state of the GitHub review that the note is, or that it belongs to if it has a path.
	Review string
	// Resolved and Outdated are set on the first note of a thread.
	Resolved, Outdated bool
	// System and Internal are GitLab's marks.
	System, Internal bool
}

// A Job is a commit's status, or a job of the service's own CI if it has a log.
type Job struct {
	ID                int
	Repo              forge.Repo
	Commit, Name, Log string
	Passed, MayFail   bool
}

// Connection gives the address and a person's token.
func (s *Server) Connection(login string) forge.Connection {
	return forge.Connection{URL: s.URL, Token: "token-of-" + login, HTTP: forge.NewHTTPClient(s.URL)}
}

// Branch makes a branch, and returns its commit.
func (s *Server) Branch(_ testing.TB, repo forge.Repo, name string) string {
	commit := fmt.Sprintf("%040x", s.nextID())
	s.branches[forge.Head{Repo: repo, Branch: name}] = commit
	return commit
}

// Issue opens an issue.
func (s *Server) Issue(_ testing.TB, login, title, body string) int {
	number := s.nextID()
	s.issues[number] = issue{login, title, body}
	return number
}

// CommentOnIssue adds to an issue's discussion.
func (s *Server) CommentOnIssue(t testing.TB, login string, number int, body string) {
	s.Comment(t, login, number, "", body)
}

// Comment comments on a request, or on the first line of a file.
func (s *Server) Comment(_ testing.TB, login string, number int, path, body string) {
	s.AddNote(Note{Number: number, Login: login, Path: path, Body: body})
}

// AddNote stores a note under a new ID.
func (s *Server) AddNote(note Note) *Note {
	note.ID = s.nextID()
	s.Notes = append(s.Notes, &note)
	return &note
}

// Status sets a status of a commit.
func (s *Server) Status(_ testing.TB, commit, name string, passed bool) {
	s.AddJob(Job{Repo: forgetest.Upstream, Commit: commit, Name: name, Passed: passed})
}

// AddJob stores a job under a new ID.
func (s *Server) AddJob(job Job) {
	job.ID = s.nextID()
	s.Jobs = append(s.Jobs, &job)
}

// Merge merges a request.
func (s *Server) Merge(_ testing.TB, number int) { s.request(number).State = forge.Merged }

// Close closes a request.
func (s *Server) Close(_ testing.TB, number int) { s.request(number).State = forge.Closed }

func (s *Server) nextID() int {
	s.lastID++
	return s.lastID
}

func (s *Server) request(number int) *Request {
	return find(s.Requests, func(r *Request) bool { return r.Number == number })
}

func (s *Server) job(id int) *Job { return find(s.Jobs, func(j *Job) bool { return j.ID == id }) }

// open stores a request, and returns nil if one like it is open.
func (s *Server) open(proposal forge.Proposal) *Request {
	for _, r := range s.Requests {
		if r.State == forge.Open && r.Head == proposal.Head && r.Base == proposal.Base {
			return nil
		}
	}
	request := &Request{Request: forge.Request{
		Number: s.nextID(), Title: proposal.Title, Body: proposal.Body, State: forge.Open, Draft: proposal.Draft,
		Head: proposal.Head, HeadCommit: s.branches[proposal.Head], Base: proposal.Base,
	}}
	s.Requests = append(s.Requests, request)
	return request
}

// notes returns those of the issue or request that a call names, each drawn by a function that may return nil.
func (s *Server) notes(number int, draw func(*Note) object) []object {
	var drawn []object
	for _, note := range s.Notes {
		if note.Number != number {
			continue
		}
		if one := draw(note); one != nil {
			drawn = append(drawn, one)
		}
	}
	return drawn
}

func (n *Note) created() time.Time { return time.Date(2026, 1, 1, 0, 0, n.ID, 0, time.UTC) }

func mayPush(login string) bool { return login == forgetest.Owner || login == forgetest.Writer }

func find[T any](all []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return nil
}

// when returns the value if the condition holds, and otherwise JSON's null.
func when(condition bool, value any) any {
	if condition {
		return value
	}
	return nil
}
