package land

import (
	"context"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
)

// Init makes the root a repository if it is none, and reports whether it still
// lacks a first commit.
func (r *Repo) Init(ctx context.Context) (unborn bool, err error) {
	if exists(filepath.Join(r.root, ".git")) {
		if err := r.git(r.root).Run(ctx, "rev-parse", "-q", "--verify", "HEAD"); proc.ExitCode(err) != 1 {
			return false, failed(err, "read HEAD")
		}
	}
	if err := r.checkIdentity(ctx); err != nil {
		return false, err
	}
	return true, failed(r.git(r.root).Run(ctx, "init", "-q"), "create the repository")
}

// FirstCommit commits these files of the root, with whatever the user has staged.
func (r *Repo) FirstCommit(ctx context.Context, paths []string) error {
	found, err := r.readDrivers(ctx, r.root)
	if err != nil {
		return failed(err, "read the filters")
	}
	filters, err := found.of(ctx, r.git(r.root), paths)
	if err != nil {
		return failed(err, "read the filters")
	}
	cleaning := r.enable(r.promptingGit(), found, r.root, r.filterPath(ctx, r.root), clean, namesOf(filters))
	// A trial comes first, so that nothing unfiltered is left in the index.
	if len(filters) > 0 {
		var quoted []string
		for path := range filters {
			quoted = append(quoted, git.Quote(path))
		}
		if _, err := cleaning.clean(ctx, git.Terminated(quoted, "\n"), "hash-object", "--stdin-paths"); err != nil {
			return fault.New(fault.LandFailed, "no first commit was made, because a git filter did not run: %w", err).
				Then("git config --get-regexp ^filter")
		}
	}
	if err = cleaning.Stdin(terminated(paths)).Run(ctx, "update-index", "--add", "-z", "--stdin"); err == nil {
		_, err = r.ask(ctx, cleaning.Runner, signTimeout, "commit", "-q", "--allow-empty", "-m", "First commit")
	}
	return failed(err, "make the first commit")
}
