package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/place"
)

// Gone is the error for a run whose checkout has left root.
func Gone(root string) error {
	return fault.New(fault.NotARepository,
		"the repository is no longer at %s; its runs are kept, and follow it once you use landrail in its new place",
		root).
		Then("cd <its new place> && landrail list, or in a copy that replaces it: landrail adopt RUN")
}

// Shared is the user's folder that the private folder belongs to: the main git folder, or a plain folder.
func (r *Repo) Shared() string {
	if filepath.Dir(r.common) == r.dir {
		return r.root
	}
	return r.common
}

// HasCommit reports whether the user's repository has the commit.
func (r *Repo) HasCommit(ctx context.Context, commit string) bool {
	return checkIDs(commit) == nil && r.user.Run(ctx, "cat-file", "-e", commit+"^{commit}") == nil
}

// privateDir is the private folder of the user's folder shared. It keeps the name that it first got.
func privateDir(stateDir, shared, usual string) (string, error) {
	name, err := place.NameOf(stateDir, place.Repository, shared, usual)
	if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(stateDir, "repos", filepath.Base(name)))
}

// afterUnreadable is the command to try when git cannot read the checkout at root.
func afterUnreadable(root string) string {
	if IsLinked(root) {
		return "in the main checkout, if either has moved: git worktree repair <this worktree>"
	}
	return "git status"
}

// IsLinked reports whether the checkout at root is a linked worktree.
func IsLinked(root string) bool {
	pointer, _ := os.ReadFile(filepath.Join(root, ".git")) // a main checkout's is a folder
	return filepath.Base(filepath.Dir(strings.TrimSpace(string(pointer)))) == "worktrees"
}
