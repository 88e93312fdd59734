// Package workspace keeps private copies of a repository for agents and checks
// to work in, and turns their edits into git trees.
//
// Every tree that crosses its API is a full tree, with the excluded files in
// it. It never writes in the user's checkout or .git, and never runs git with
// configuration that an agent wrote. It confines nothing itself: the mounts
// that it returns are for package sandbox.
package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
)

// A Repo is a checkout of the user's and our private folder for it, which
// linked worktrees share. It is safe for use by many goroutines and processes.
type Repo struct {
	host   proc.Env
	root   string
	common string // the user's main git folder
	hash   string // sha1 or sha256
	dir    string
	user   git.Runner
	store  git.Runner

	lastCount atomic.Pointer[comparison] // a candidate is counted, searched and shown in turn

	workTree string // where core.worktree puts the files, if that is not root
}

// ErrNoRepository is in the error of Find for a plain folder.
var ErrNoRepository = errors.New("not in a git repository")

// Find returns the root of the checkout that holds dir, with symlinks resolved.
// It starts no program.
func Find(dir string) (string, error) {
	start, err := filepath.Abs(dir)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return "", fault.New(fault.NotARepository, "no repository at %s: %w", dir, err).Then("cd <your repository>")
	}
	for at := start; ; at = filepath.Dir(at) {
		switch {
		case has(at, ".git"):
			return at, nil
		case filepath.Base(at) != ".git" && has(at, "HEAD") && has(at, "objects") && has(at, "refs"):
			return "", bare(at)
		case at == filepath.Dir(at):
			return "", fault.New(fault.NotARepository, "%s is %w", start, ErrNoRepository).Then("cd <your repository>")
		}
	}
}

// Open prepares to work on the checkout at root. It writes nothing: the private
// folder under stateDir is made on first need.
func Open(ctx context.Context, host proc.Env, root, stateDir string) (*Repo, error) {
	if _, err := os.Stat(root); absent(err) { // or starting git there would blame git
		return nil, Gone(root)
	}
	version := make(chan error, 1)
	go func() { version <- git.CheckVersion(ctx, host) }()
	r := &Repo{host: host, root: root, user: git.User(host, root)}
	out, err := r.user.Line(ctx, "rev-parse", "--is-bare-repository", "--show-object-format", "--show-cdup",
		"--path-format=absolute", "--git-common-dir")
	if err := <-version; err != nil {
		return nil, err
	}
	if exit, ok := errors.AsType[*proc.ExitError](err); ok {
		return nil, fault.New(fault.NotARepository, "git cannot read %s: %s", root, exit.Stderr).
			Then("%s", afterUnreadable(root))
	} else if err != nil {
		return nil, err
	}
	isBare, out, _ := strings.Cut(out, "\n")
	if isBare == "true" {
		return nil, bare(root)
	}
	r.hash, out, _ = strings.Cut(out, "\n")
	r.workTree, r.common, _ = strings.Cut(out, "\n")
	if r.workTree != "" && !filepath.IsAbs(r.workTree) {
		r.workTree = filepath.Join(root, r.workTree)
	}
	r.dir, err = privateDir(stateDir, r.common, digest(r.common, r.hash))
	if err != nil {
		return nil, err
	}
	r.store = git.Private(host, r.Store())
	return r, r.checkFormat()
}

// Root is the user's checkout, and the path of our copies inside a sandbox.
func (r *Repo) Root() string { return r.root }

// Dir is this repository's private folder.
func (r *Repo) Dir() string { return r.dir }

// Store is the bare git folder that holds every tree.
func (r *Repo) Store() string { return filepath.Join(r.dir, "store") }

func bare(dir string) error {
	return fault.New(fault.NotARepository, "%s is a bare repository, with no files to work on", dir).
		Then("git clone <that repository> <folder> && cd <folder>")
}

func has(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

// digest makes a file name that stands for the values.
func digest(values ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", values))
	return fmt.Sprintf("%x", sum[:12])
}
