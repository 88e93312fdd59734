// Package rewrite makes the history that git shows in a sandbox. It has the
// real commits' messages, authors, dates, parents and tags, and trees that say
// truly which files each commit changed. But it has no excluded file, and a
// one-line placeholder stands for each version of a file that is withheld.
//
// The commits are written anew, so their ids differ wherever anything is left
// out. That keeps the repository whole for every tool, and it hides the real
// ids of withheld files, against which a guess at a password could be tested.
// The same request always gives the same objects.
package rewrite

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/repo/git"
)

// PackPrefix begins the name of each file that Write makes.
const PackPrefix = "history-"

// Limits bound the work on a long history.
type Limits struct {
	// Commits is how many ancestors of the base are shown, and how many commits of other refs.
	// A history with more is shown as a shallow clone.
	Commits int
	// Trees is how many commits get their files, and TreeBytes how much is read for them.
	// Each of the others holds only a notice, so that every file differs from it.
	Trees, TreeBytes int
}

// DefaultLimits are the limits that the manual states.
var DefaultLimits = Limits{Commits: 50_000, Trees: 2_000, TreeBytes: 16 << 20}

// A Checkout is a tree as it is stored, and as a sandbox shows it.
type Checkout struct{ Stored, Shown string }

// A Request says which history to write, and what it may hold.
type Request struct {
	// Git reads the objects of the user's repository and of the checkouts. It must not fetch any.
	Git  git.Runner
	Hash string // sha1 or sha256

	// Commit is where the run starts. It is "" for a folder with no repository.
	Commit string
	// Base has the files of Commit, or those with uncommitted changes.
	Base Checkout
	Refs Refs
	// Show returns the tree that a sandbox would show for the merge base.
	Show func(ctx context.Context, commit, tree string) (string, error)

	Rules exclude.Rules
	// Excluded holds the ids of the base's excluded files.
	Excluded []string
	// OldContent shows every version of the files that are not excluded, and lifts the limits.
	OldContent bool
	// Redact removes secrets from the text of a commit or a tag.
	Redact func(string) string
	Limits Limits
}

// A History is what Write made.
type History struct {
	Head    string            // the commit whose tree is the base as it is shown
	Refs    map[string]string // ids by full name
	Shallow []string          // the commits whose parents are left out
}

// A rewriter holds the state of one Write.
type rewriter struct {
	Request
	objects *objectReader
	pack    *packWriter
	ids     map[string]string // of the written commits, by their real ids
}

// Write adds packs of the history to an object folder, which must also have the objects of Base.Shown.
func Write(ctx context.Context, request Request, objects string) (history History, err error) {
	prefix := filepath.Join(objects, "pack", PackPrefix)
	pack, err := newPackWriter(prefix, request.Hash)
	if err != nil {
		return History{}, err
	}
	defer func() { err = errors.Join(err, pack.discard()) }()
	err = readObjects(ctx, request.Git, func(objects *objectReader) (err error) {
		w := &rewriter{Request: request, objects: objects, pack: pack, ids: map[string]string{}}
		history, err = w.write(ctx)
		return err
	})
	if err != nil {
		return History{}, err
	}
	return history, pack.finish(ctx, request.Git)
}

func (w *rewriter) write(ctx context.Context) (History, error) {
	if w.Commit == "" {
		return History{Head: w.addCommit(w.Base.Shown, "", standInDate, "The base of this task")}, nil
	}
	if found, err := w.objects.has(w.Commit); err != nil {
		return History{}, err
	} else if !found {
		return w.standIn(), nil
	}
	tips, err := w.peelRefs()
	if err != nil {
		return History{}, err
	}
	commits, err := w.listCommits(ctx, tips)
	if err != nil {
		return History{}, err
	}
	trees, err := w.writeTrees(ctx, commits, tips)
	if err != nil {
		return History{}, err
	}
	history, err := w.writeCommits(ctx, commits, trees)
	if err != nil {
		return History{}, err
	}
	history.Refs = w.writeRefs(tips)
	return history, nil
}

// standInDate is for a commit that stands for no real one. It is late enough for a zip file.
const standInDate = "946684800 +0000"

// standIn is the history where only the base's files are at hand, as on a team's worker. It is a shallow
// clone of one commit. The usual default branches are at that commit, so that a check of the files that
// have changed since one of them sees the candidate's changes.
func (w *rewriter) standIn() History {
	head := w.addCommit(w.Base.Shown, "", standInDate, "The base of this task")
	history := History{Head: head, Refs: map[string]string{}, Shallow: []string{head}}
	for _, name := range mainlines {
		history.Refs[originPrefix+name] = head
		if !conflict(name, w.Refs.Branch) {
			history.Refs[branchPrefix+name] = head
		}
	}
	history.Refs[originPrefix+"HEAD"] = head
	return history
}

// addCommit writes a commit that the user's repository does not have.
func (w *rewriter) addCommit(tree, parent, date, message string) string {
	header := "tree " + tree
	if parent != "" {
		header += "\nparent " + parent
	}
	const text = "%s\nauthor %s %s\ncommitter %[2]s %[3]s\n\n%s\n"
	return w.pack.add(commitObject, fmt.Sprintf(text, header, "landrail <landrail@localhost>", date, message))
}
