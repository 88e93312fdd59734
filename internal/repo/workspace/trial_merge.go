package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/git"
)

// BranchTips returns the commit and tree of every branch of the checkout at root, with one git process.
func BranchTips(ctx context.Context, host proc.Env, root string) (map[string]repo.Base, error) {
	out, err := git.User(host, root).Env("GIT_NO_REPLACE_OBJECTS=1").
		Line(ctx, "for-each-ref", "--format=%(objectname) %(tree) %(refname)", branchPrefix)
	tips := map[string]repo.Base{}
	for line := range strings.SplitSeq(out, "\n") {
		if fields := strings.SplitN(line, " ", 3); len(fields) == 3 {
			branch := strings.TrimPrefix(fields[2], branchPrefix)
			tips[branch] = repo.Base{Commit: fields[0], Tree: fields[1], Branch: branch}
		}
	}
	return tips, err
}

// Gained lists the paths that differ between a base's tree and a later one of the user's. It counts no lines.
func (r *Repo) Gained(ctx context.Context, from, to string) (changes []repo.Change, err error) {
	if err := checkIDs(from, to); err != nil {
		return nil, err
	}
	err = eachDifference(ctx, r.borrowing(), func(d difference) {
		change := repo.Change{Path: d.Path, Status: "modified"}
		switch d.status {
		case "A":
			change.Status = "added"
		case "D":
			change.Status = "deleted"
		}
		changes = append(changes, change)
	}, "diff-tree", "-r", "--raw", "-z", "--no-renames", from, to)
	return changes, err
}

// Fetch copies a commit's tree from the user's repository into the store.
func (r *Repo) Fetch(ctx context.Context, commit repo.Base) error { return r.fetch(ctx, commit) }

// A Merge carries the change from Base to Tree over to Onto. All three are trees in the store.
type Merge struct{ Base, Tree, Onto string }

// A Merged is the result of a Merge. Where there are conflicts, Tree holds git's markers.
type Merged struct {
	Tree      string
	Conflicts []string
}

// Carry does a merge whose result no ref keeps, and changes nothing about any run.
func (r *Repo) Carry(ctx context.Context, merge Merge) (Merged, error) {
	results, err := r.mergeAll(ctx, r.store, []Merge{merge})
	if err != nil {
		return Merged{}, err
	}
	return results[0], nil
}

// Conflicts returns the conflicting paths of each merge, and stores nothing.
func (r *Repo) Conflicts(ctx context.Context, merges []Merge) (conflicts [][]string, err error) {
	if len(merges) == 0 {
		return nil, nil
	}
	err = r.inScratch(func(dir string) error {
		in := r.store.Config("core.fsync=none").Env("GIT_OBJECT_DIRECTORY="+dir,
			"GIT_ALTERNATE_OBJECT_DIRECTORIES="+git.Quote(filepath.Join(r.Store(), "objects")))
		results, err := r.mergeAll(ctx, in, merges)
		for _, result := range results {
			conflicts = append(conflicts, result.Conflicts)
		}
		return err
	})
	return conflicts, err
}

// mergeAll takes three git processes, however many merges there are.
func (r *Repo) mergeAll(ctx context.Context, in git.Runner, merges []Merge) ([]Merged, error) {
	var roots, sides []string
	for _, merge := range merges {
		if err := checkIDs(merge.Base, merge.Tree, merge.Onto); err != nil {
			return nil, err
		}
		roots = append(roots, "tree "+merge.Base)
	}
	ancestors, err := r.writeCommits(ctx, in, roots)
	if err != nil {
		return nil, err
	}
	for i, merge := range merges {
		parent := "\nparent " + ancestors[i]
		sides = append(sides, "tree "+merge.Onto+parent, "tree "+merge.Tree+parent)
	}
	commits, err := r.writeCommits(ctx, in, sides)
	if err != nil {
		return nil, err
	}
	var pairs []string
	for pair := range slices.Chunk(commits, 2) {
		pairs = append(pairs, strings.Join(pair, " "))
	}
	fields, err := in.Stdin(git.Terminated(pairs, "\n")).
		Fields(ctx, "merge-tree", "--stdin", "-z", "--name-only", "--no-messages")
	if proc.ExitCode(err) == usageStatus {
		return mergeEach(ctx, in, commits)
	} else if err != nil {
		return nil, err
	}
	// Each result is a status, a tree, the conflicting paths and an empty field.
	var results []Merged
	for end := slices.Index(fields, ""); end >= 2; end = slices.Index(fields, "") {
		result := Merged{Tree: fields[1], Conflicts: union(fields[2:end])}
		if fields[0] == "0" && len(result.Conflicts) == 0 { // as when a folder was split in two
			result.Conflicts = []string{"."}
		}
		results, fields = append(results, result), fields[end+1:]
	}
	if len(results) != len(merges) {
		return nil, fmt.Errorf("merge-tree answered %d of %d merges", len(results), len(merges))
	}
	return results, nil
}

// usageStatus is how git exits on an option that it does not know.
const usageStatus = 129

// mergeEach merges each pair of commits in a process of its own, since git 2.38 has no merge-tree --stdin.
func mergeEach(ctx context.Context, in git.Runner, commits []string) (results []Merged, err error) {
	for pair := range slices.Chunk(commits, 2) {
		fields, err := in.Fields(
			ctx,
			"merge-tree",
			"--write-tree",
			"-z",
			"--name-only",
			"--no-messages",
			pair[0],
			pair[1],
		)
		conflicted := proc.ExitCode(err) == 1 && len(fields) > 0
		if err != nil && !conflicted {
			return nil, err
		}
		result := Merged{Tree: fields[0], Conflicts: union(fields[1:])}
		if conflicted && len(result.Conflicts) == 0 {
			result.Conflicts = []string{"."}
		}
		results = append(results, result)
	}
	return results, nil
}

// writeCommits writes a commit for each header, which names a tree and any parent.
func (r *Repo) writeCommits(ctx context.Context, in git.Runner, headers []string) (ids []string, err error) {
	err = r.inScratch(func(dir string) error {
		var names []string
		files := map[string]string{}
		for i, header := range headers {
			if files[header] == "" {
				files[header] = filepath.Join(dir, strconv.Itoa(i))
				text := fmt.Sprintf("%s\nauthor %s 0 +0000\ncommitter %[2]s 0 +0000\n\nA trial\n", header, identity)
				if err := os.WriteFile(files[header], []byte(text), 0o600); err != nil {
					return err
				}
			}
			names = append(names, git.Quote(files[header]))
		}
		out, err := in.Stdin(git.Terminated(names, "\n")).
			Line(ctx, "hash-object", "-w", "-t", "commit", "--no-filters", "--stdin-paths")
		ids = strings.Fields(out)
		return err
	})
	return ids, err
}

// Revert returns the tree of tip without the change that one of the user's commits made, and that commit's subject.
func (r *Repo) Revert(ctx context.Context, commit string, tip repo.Base) (_ Merged, subject string, err error) {
	landed, err := r.resolve(ctx, commit)
	if err != nil {
		return Merged{}, "", err
	}
	parent, err := r.resolve(ctx, commit+"^")
	if err != nil {
		return Merged{}, "", err
	}
	for _, side := range []repo.Base{parent, landed, tip} {
		if err := r.fetch(ctx, side); err != nil {
			return Merged{}, "", err
		}
	}
	subject, err = r.user.Line(ctx, "rev-list", "-1", "--no-commit-header", "--encoding=UTF-8", "--format=%s", commit)
	if err != nil {
		return Merged{}, "", err
	}
	merged, err := r.Carry(ctx, Merge{Base: landed.Tree, Tree: parent.Tree, Onto: tip.Tree})
	return merged, subject, err
}
