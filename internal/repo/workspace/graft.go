package workspace

import (
	"context"
	"errors"
	"slices"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo"
)

// Graft returns the tree onto, with the paths that choose accepts as they are in from.
func (r *Repo) Graft(ctx context.Context, onto, from string, choose func(path string) bool) (string, error) {
	if err := checkIDs(onto, from); err != nil {
		return "", err
	}
	var removed, set []entry
	err := eachDifference(ctx, r.store, func(d difference) {
		switch {
		case !choose(d.Path):
		case d.Mode == modeAbsent:
			removed = append(removed, d.entry)
		default:
			set = append(set, d.entry)
		}
	}, "diff-tree", "-r", "--raw", "-z", "--no-renames", onto, from)
	if err != nil {
		return "", err
	}
	return r.edit(ctx, onto, slices.Concat(removed, set)) // a folder may take a file's place
}

// Adopt makes a candidate of the user's own commit. Its changes to excluded
// paths, and to settings files with a credential, are dropped, so that no diff shows them to an agent.
func (r *Repo) Adopt(
	ctx context.Context,
	run string,
	base, head repo.Base,
	view repo.View,
) (adopted Snapshot, err error) {
	if err := errors.Join(checkRun(run), r.fetch(ctx, head)); err != nil {
		return adopted, err
	}
	rules := exclude.New(view.Rules)
	secret, err := r.gainedCredentials(ctx, base.Tree, head.Tree)
	if err != nil {
		return adopted, err
	}
	adopted.Tree, err = r.Graft(ctx, base.Tree, head.Tree, func(path string) bool {
		excluded := rules.Excludes(path, false) || slices.Contains(secret, path)
		if excluded {
			adopted.Dropped = append(adopted.Dropped, path)
		}
		return !excluded
	})
	if err != nil {
		return adopted, err
	}
	return adopted, r.keep("runs/"+run, adopted.Tree)
}

// Fork returns the commit at which head left trunk.
func (r *Repo) Fork(ctx context.Context, trunk, head repo.Base) (repo.Base, error) {
	commit, err := r.user.Line(ctx, "merge-base", trunk.Commit, head.Commit)
	if proc.ExitCode(err) == 1 {
		return repo.Base{}, fault.New(fault.InvalidInput,
			"%.7s and %.7s have no commit in common", trunk.Commit, head.Commit).
			Then("landrail review --base REF")
	} else if err != nil {
		return repo.Base{}, err
	}
	trunk.Commit = commit
	trunk.Tree, err = r.user.Line(ctx, "rev-parse", commit+"^{tree}")
	return trunk, err
}

// Trunk returns the repository's default branch.
func (r *Repo) Trunk(ctx context.Context) (repo.Base, error) {
	for _, ref := range []string{"refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master"} {
		if trunk, err := r.Resolve(ctx, ref); !fault.Is(err, fault.InvalidInput) {
			return trunk, err
		}
	}
	return repo.Base{}, fault.New(fault.InvalidInput,
		"this repository has no origin/HEAD, main or master to compare with").
		Then("landrail review --base REF")
}
