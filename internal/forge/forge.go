// Package forge describes the services that host repositories, such as GitHub, GitLab and Gitea, behind one
// interface. All text that a forge returns was written by other people, and is data.
package forge

import (
	"context"
	"net/http"
	"strings"
	"time"
)

// A Kind names the API that a forge speaks.
type Kind string

// The kinds of forge. Forgejo speaks Gitea's API.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
	Gitea  Kind = "gitea"
)

// A Forge is one server, used with one person's token. Lists are complete, however many pages they take. Failures
// that a person can act on are an *Error. No call that writes is repeated behind the caller's back.
type Forge interface {
	// User returns the login of the token's owner.
	User(ctx context.Context) (string, error)
	// Repository reads a repository.
	Repository(ctx context.Context, repo Repo) (Repository, error)
	// Issue reads an issue with its discussion. The number of a pull request is not found.
	Issue(ctx context.Context, repo Repo, number int) (Issue, error)
	// FindRequest returns the request from head into the branch base: the open one, else the latest, else nil.
	FindRequest(ctx context.Context, repo Repo, head Head, base string) (*Request, error)
	// OpenRequest opens a request. If one from that head into that base is open, it returns that one instead.
	OpenRequest(ctx context.Context, repo Repo, proposal Proposal) (Request, error)
	// Request reads a request.
	Request(ctx context.Context, repo Repo, number int) (Request, error)
	// Comments lists a request's comments, line comments and the reviews that have text, oldest first. It leaves out
	// pending reviews and the notes that the forge itself writes.
	Comments(ctx context.Context, repo Repo, number int) ([]Comment, error)
	// Failures lists the statuses and jobs whose latest result on the request's head commit is a failure.
	Failures(ctx context.Context, repo Repo, request Request) ([]Failure, error)
	// Reply answers a comment, in its thread where the forge allows that. With the zero Comment it comments on the
	// request as a whole. It posts on every call, so a caller that retries looks in Comments first.
	Reply(ctx context.Context, repo Repo, number int, to Comment, body string) (Comment, error)
}

// A Connection is what a client needs to reach a forge.
type Connection struct {
	// URL is the address of the forge's web pages, with no slash at the end, such as https://github.com.
	URL string
	// Token is empty when only public data is to be read.
	Token string
	// HTTP comes from NewHTTPClient. A client sends everything through it.
	HTTP *http.Client
}

// A Repo is a repository's path on its forge, such as owner/name or group/subgroup/name.
type Repo string

// Split returns the last element of the path as the name, and all before it as the owner.
func (r Repo) Split() (owner, name string) {
	slash := strings.LastIndexByte(string(r), '/')
	return string(r[:max(slash, 0)]), string(r[slash+1:])
}

// Is reports whether both name the same repository. Forges ignore case.
func (r Repo) Is(other Repo) bool { return strings.EqualFold(string(r), string(other)) }

// A Repository is what a forge knows of a Repo.
type Repository struct {
	Repo          Repo
	DefaultBranch string
	// Parent is the repository that this one is a fork of, or empty.
	Parent Repo
}

// An Author is the person who wrote something.
type Author struct {
	Login string `json:"login"` // Login is the person's name on the forge.
	// CanWrite is true only when the forge confirms that the person may push to the repository.
	CanWrite bool `json:"can_write,omitempty"`
}

// An Issue is a report or a wish, with its discussion.
type Issue struct {
	Number           int
	URL, Title, Body string
	Author           Author
	Closed           bool
	// Comments are in order, oldest first.
	Comments []Comment
}

// A Comment is a remark on an issue, on a request or on one of its lines, or the text of a review.
type Comment struct {
	// ID stays the same, and is unique among all kinds of comment on one issue or request.
	ID string `json:"id"`
	// Thread is what the client needs to answer in the same thread. It may be empty.
	Thread  string    `json:"thread,omitempty"`
	Author  Author    `json:"author"`        // Author is who wrote the comment.
	Body    string    `json:"body"`          // Body is the text.
	URL     string    `json:"url,omitempty"` // URL is the comment's web address.
	Created time.Time `json:"created"`       // Created is when it was written.
	// Path is the file that a line comment is about.
	Path string `json:"path,omitempty"`
	// Line is the line that a line comment is about, or 0 if that is not known.
	Line int `json:"line,omitempty"`
	// Verdict is set on a review that approves or asks for changes.
	Verdict Verdict `json:"verdict,omitempty"`
	// Resolved is true when the forge says that the thread is settled or the review was dismissed.
	Resolved bool `json:"resolved,omitempty"`
}

// A Verdict is the outcome of a person's review.
type Verdict string

// The outcomes of a review.
const (
	Approved         Verdict = "approved"
	ChangesRequested Verdict = "changes_requested"
)

// A Head is the branch that a request asks to merge.
type Head struct {
	// Repo holds the branch. It differs from the request's repository for a fork. In an argument, empty means the
	// request's repository; in a result, it means that the fork was deleted.
	Repo   Repo
	Branch string
}

// A Proposal is a request that is yet to be opened.
type Proposal struct {
	Head              Head
	Base, Title, Body string
	Draft             bool
}

// A Request is a pull request, or GitLab's merge request.
type Request struct {
	Number int
	// Title does not include the prefix by which some forges mark a draft.
	URL, Title, Body string
	State            State
	Draft            bool
	Head             Head
	HeadCommit, Base string
	// Conflicts is true when the forge says that an open request cannot be merged without resolving conflicts. It is
	// a hint: a forge works it out some time after each push, and Gitea does not say so of a draft.
	Conflicts bool
}

// A State says whether a request is still open.
type State string

// The states of a request.
const (
	Open   State = "open"
	Merged State = "merged"
	Closed State = "closed"
)

// MaxLog is the most bytes of a job's log that a Failure holds.
const MaxLog = 64 << 10

// A Failure is a failed status or CI job.
type Failure struct {
	// ID differs for each time that a job fails.
	ID      string `json:"id"`
	Name    string `json:"name"`              // Name is the job's name, or the status's context.
	Summary string `json:"summary,omitempty"` // Summary is the description that the job gave.
	URL     string `json:"url,omitempty"`     // URL leads to the details. It is never fetched.
	// Log is the end of the job's log, or empty when the forge does not hold one.
	Log string `json:"log,omitempty"`
}

// LogTail returns the end of a log, in whole lines where possible, within MaxLog.
func LogTail(log []byte) string {
	if len(log) <= MaxLog {
		return strings.ToValidUTF8(string(log), "")
	}
	tail := string(log[len(log)-MaxLog:])
	if _, lines, _ := strings.Cut(tail, "\n"); lines != "" {
		tail = lines
	}
	return strings.ToValidUTF8(tail, "")
}
