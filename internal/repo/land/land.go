// Package land is the only code that writes in the user's repository: it makes
// the commit, moves the branch with its checkout, applies files, pushes and
// opens a pull request. It runs no hook and never stashes or resets. Whether a
// tree may land is for the caller to decide.
//
// The process may be killed at any instant. New files are therefore written
// aside and renamed into place under a journal, and the next Advance or Apply
// in the repository first finishes or undoes whatever the journal names.
package land

import (
	"context"
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/repo/git"
)

const heads = "refs/heads/"

// noTransport keeps a partial clone from fetching, and so from starting ssh or a credential helper.
const noTransport = "GIT_ALLOW_PROTOCOL="

// A Repo is a user's repository, with the private store that candidates come from.
type Repo struct {
	host        proc.Env
	root, store string
	interactive bool
	location    []string // where git finds a plain folder's git folder

	userPath     string   // see UserPath
	keepUnstored bool     // see KeepUnstored
	base         string   // see Distrust
	distrusted   []string // see Distrust

	// pause is called between the writes of a landing. Tests die or interfere there.
	pause func()
}

// Open returns the repository that is checked out at root; store is the bare
// repository of ours that holds the candidates' objects. It touches neither.
func Open(host proc.Env, root, store string) *Repo {
	return &Repo{host: host, root: root, store: store, pause: func() {}}
}

// Interactive lets signers and pushes ask on the terminal, for as long as they like.
func (r *Repo) Interactive() { r.interactive = true }

// Plain says that the root has no repository, and that gitDir stands in for one. Only Apply works then.
func (r *Repo) Plain(gitDir string) {
	r.location = []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + r.root}
}

// Tip returns the commit at a branch. It refuses a name that no branch here could have.
func (r *Repo) Tip(ctx context.Context, branch string) (commit string, exists bool, err error) {
	if err := r.checkName(ctx, branch); err != nil {
		return "", false, err
	}
	ref := heads + branch
	top, _, _ := strings.Cut(branch, "/")
	out, err := r.git(r.root).Line(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(symref)", "--", heads+top)
	if err != nil {
		return "", false, failed(err, "read branch %q", branch)
	}
	for line := range strings.SplitSeq(out, "\n") {
		name, rest, _ := strings.Cut(line, " ")
		id, target, _ := strings.Cut(rest, " ")
		switch {
		case name == ref && target != "":
			return "", false, badName(
				"branch %q is only another name for %q",
				branch,
				strings.TrimPrefix(target, heads),
			)
		case name == ref:
			return id, true, nil
		case strings.HasPrefix(name, ref+"/"), strings.HasPrefix(ref, name+"/"):
			return "", false, badName(
				"git cannot keep a branch %q beside the branch %q",
				branch,
				strings.TrimPrefix(name, heads),
			)
		}
	}
	return "", false, nil
}

func (r *Repo) checkName(ctx context.Context, branch string) error {
	reserved := branch == "HEAD" || branch == "@" || strings.HasPrefix(branch, "-") ||
		strings.HasPrefix(branch, "refs/")
	if !reserved && safetext.Check(branch) == nil {
		if err := r.git(r.root).Run(ctx, "check-ref-format", heads+branch); proc.ExitCode(err) != 1 {
			return failed(err, "check the name %q", branch)
		}
	}
	return badName("%q is not a valid branch name", branch)
}

func badName(format string, args ...any) error {
	return fault.New(fault.InvalidInput, format, args...).
		ThenDo(fault.VerbLand.On("", "--commit", "--branch").WithInput("<another name>"))
}

// git runs git in one of the user's checkouts. Their filters may need the
// network, as Git LFS does, but nobody is there to answer a prompt.
func (r *Repo) git(dir string) git.Runner {
	return git.User(r.host, dir).
		Env(r.location...).
		Env(git.Credentials(r.host)...).
		Env("GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1")
}

// setting returns one value of the user's git configuration, or "".
func (r *Repo) setting(ctx context.Context, args ...string) (string, error) {
	value, err := r.git(r.root).Line(ctx, append([]string{"config"}, args...)...)
	return value, unlessAbsent(err)
}

// unlessAbsent drops the exit status with which git says "no" or "not there".
func unlessAbsent(err error) error {
	if proc.ExitCode(err) == 1 {
		return nil
	}
	return err
}

var objectID = lazyregexp.New(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// checkIDs keeps names that can move, and options, out of git's arguments.
func checkIDs(ids ...string) error {
	for _, id := range ids {
		if !objectID().MatchString(id) {
			return fault.New(fault.InvalidInput, "%q is not a full object id", id).Then("landrail status")
		}
	}
	return nil
}

// failed gives a plain error its context and the code LandFailed.
func failed(err error, format string, args ...any) error {
	if err == nil || !fault.Is(err, fault.Internal) {
		return err
	}
	return fault.New(fault.LandFailed, "%s: %w", fmt.Sprintf(format, args...), err).Then("git status")
}
