// Package forgetest is the conformance suite that every forge's client passes.
package forgetest

import (
	"testing"

	"github.com/landrail/landrail/internal/forge"
)

// The people of a World, by login.
const (
	Owner    = "owner"    // owns Upstream
	Writer   = "writer"   // may push to Upstream, but does not administer it
	Outsider = "outsider" // may only read Upstream, and owns Fork
)

// The repositories of a World. Both are public, and their default branch is main.
const (
	Upstream forge.Repo = "owner/project"
	Fork     forge.Repo = "outsider/project"
)

// PageSize is the most items that a World's server puts on one page.
const PageSize = 2

// A World is a server, real or mock, on which the suite plays the other people. Numbers refer to Upstream.
type World interface {
	// Connection gives the address and a person's token. The suite fills in HTTP.
	Connection(login string) forge.Connection
	// Branch makes a branch with one commit on top of main that adds the file BRANCH.txt, and returns that commit.
	Branch(t testing.TB, repo forge.Repo, name string) string
	// Issue opens an issue and returns its number.
	Issue(t testing.TB, login, title, body string) int
	// CommentOnIssue adds to an issue's discussion.
	CommentOnIssue(t testing.TB, login string, number int, body string)
	// Comment comments on a request. With a path, it is a line comment on the first line of that file.
	Comment(t testing.TB, login string, number int, path, body string)
	// Status sets a status of a commit, which replaces the last one of that name.
	Status(t testing.TB, commit, name string, passed bool)
	// Merge merges a request.
	Merge(t testing.TB, number int)
	// Close closes a request without merging it.
	Close(t testing.TB, number int)
}
