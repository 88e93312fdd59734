package workspace

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/repo"
)

var hunkHeader = lazyregexp.New(`(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// Trim returns tree with the hunks, and all that is under the paths, as they are in base. It keeps the result for run.
func (r *Repo) Trim(ctx context.Context, run, base, tree string, paths []string, hunks []repo.Hunk) (string, error) {
	all, err := r.count(ctx, base, tree)
	if err != nil {
		return "", err
	}
	byPath := map[string][]repo.Hunk{}
	for _, hunk := range hunks {
		byPath[hunk.Path] = append(byPath[hunk.Path], hunk)
	}
	var entries []entry
	for name, chosen := range byPath {
		present, err := r.hunksOf(ctx, base, tree, name)
		if err != nil {
			return "", err
		}
		i := slices.IndexFunc(all, func(c counted) bool { return c.Path == name })
		if i < 0 || slices.ContainsFunc(chosen, func(h repo.Hunk) bool { return !slices.Contains(present, h) }) {
			return "", fault.New(fault.InvalidInput, "the diff of %q has no such hunk", name).
				ThenDo(fault.VerbDiff.On(run))
		}
		if all[i].status != "M" || all[i].Mode == modeGitlink { // its one hunk is the whole file
			paths = append(slices.Clip(paths), name)
			continue
		}
		present = slices.DeleteFunc(present, func(h repo.Hunk) bool { return !slices.Contains(chosen, h) })
		trimmed, err := r.withoutHunks(ctx, all[i].difference, present)
		if err != nil {
			return "", err
		}
		entries = append(entries, trimmed)
	}
	if tree, err = r.edit(ctx, tree, entries); err != nil {
		return "", err
	}
	tree, err = r.Graft(ctx, tree, base, func(file string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return repo.Under(file, path) })
	})
	if err != nil {
		return "", err
	}
	return tree, r.keep("runs/"+run, tree)
}

// hunksOf lists the hunks of one file, from the top.
func (r *Repo) hunksOf(ctx context.Context, from, to, name string) (hunks []repo.Hunk, err error) {
	patch, err := r.store.Env("GIT_LITERAL_PATHSPECS=1").
		Line(ctx, "diff-tree", "--patch", "--no-ext-diff", "--no-textconv", from, to, "--", name)
	number := func(digits string) int {
		n, _ := strconv.Atoi(cmp.Or(digits, "1")) // git leaves out a count of one
		return n
	}
	for _, m := range hunkHeader().FindAllStringSubmatch(patch, -1) {
		hunks = append(hunks, repo.Hunk{
			Path: name, OldStart: number(m[1]), OldLines: number(m[2]), NewStart: number(m[3]), NewLines: number(m[4]),
		})
	}
	return hunks, err
}

// withoutHunks writes a modified file with some of its hunks, which are in order, taken back.
func (r *Repo) withoutHunks(ctx context.Context, file difference, hunks []repo.Hunk) (entry, error) {
	var sides [2][]string
	for i, id := range []string{file.before.ID, file.ID} {
		text, err := r.store.Output(ctx, "cat-file", "blob", id)
		if err != nil {
			return entry{}, err
		}
		sides[i] = slices.Collect(strings.Lines(string(text)))
	}
	old, lines := sides[0], sides[1]
	for _, hunk := range slices.Backward(hunks) {
		from, at := max(hunk.OldStart-1, 0), max(hunk.NewStart-1, 0) // an empty file starts at line 0
		lines = slices.Replace(lines, at, at+hunk.NewLines, old[from:from+hunk.OldLines]...)
	}
	id, err := writeObject(ctx, r.store, "blob", strings.Join(lines, ""))
	return entry{Path: file.Path, Mode: file.Mode, ID: id}, err
}
