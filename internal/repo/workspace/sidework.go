package workspace

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/git"
)

// maxSideWork bounds the stash entries and branches that become asides.
const maxSideWork = 50

// A sideWork finds the work in the implementer's stash and branches.
type sideWork struct {
	*Slot
	agentRefs
	in        git.Runner // has the implementer's objects
	objects   string
	given     packRecord       // the history that the implementer was given
	candidate map[string]entry // how the candidate differs from the base
	asides    []repo.Aside
}

// saveSideWork updates kept with the implementer's stash and branches. The
// candidate is visible. It starts no git unless there are any.
func (s *Slot) saveSideWork(ctx context.Context, visible string, kept *keptWork) error {
	if s.state.Start == "" {
		return nil
	}
	refs := readAgentRefs(s.work.gitDir())
	if refs.Head == "" && len(refs.Refs)+len(refs.Stash) == 0 {
		return nil // the folder was destroyed, so what an earlier call left still stands
	}
	kept.Git, kept.Asides = savedGit{}, nil
	given, err := load[packRecord](s.baseRecord())
	if err != nil {
		return err
	}
	if !s.hasSideRefs(refs, given) && len(refs.left)+len(refs.worktrees) == 0 &&
		refs.commit(refs.Head) == s.state.Start {
		return nil
	}
	return s.withAgentObjects(func(in git.Runner, objects string) error {
		w := &sideWork{Slot: s, agentRefs: refs, in: in, objects: objects, given: given, candidate: map[string]entry{}}
		err := eachDifference(ctx, s.repo.store, func(d difference) { w.candidate[d.Path] = d.entry },
			"diff-tree", "-r", "-z", s.survey.Base.Visible, visible)
		if err != nil {
			return err
		}
		for _, step := range []func(context.Context) error{w.dropDamaged, w.nameDetached, w.nameWorktrees, w.offer} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		kept.Asides = w.asides
		if len(w.asides) > 0 || s.hasSideRefs(w.agentRefs, given) {
			kept.Git, err = w.carry(ctx)
		}
		return err
	})
}

// hasSideRefs reports whether there is a stash, or a branch besides those that a new git folder has.
func (s *Slot) hasSideRefs(refs agentRefs, given packRecord) bool {
	for name, id := range refs.Refs {
		if strings.HasPrefix(name, branchPrefix) && name != s.branch() && id != given.Refs[name] {
			return true
		}
	}
	return len(refs.Stash) > 0
}

// beyondBase returns the input for git that selects all that the commits have and the base lacks.
func (w *sideWork) beyondBase(commits ...string) []string {
	wanted := append(slices.Clone(commits), "^"+w.survey.Base.Visible)
	if w.given.Tree == "" { // an earlier release made the history, which is therefore not kept beside the refs
		return wanted
	}
	for _, id := range w.givenTips() {
		wanted = append(wanted, "^"+id)
	}
	return wanted
}

// givenTips returns the ids from which all of the given history is reached.
func (w *sideWork) givenTips() []string {
	return union([]string{w.given.Head}, slices.Collect(maps.Values(w.given.Refs)))
}

// commits returns what the implementer's own refs point at.
func (w *sideWork) commits() (ids []string) {
	for name, id := range w.Refs {
		if id != w.given.Refs[name] {
			ids = append(ids, id)
		}
	}
	for _, entry := range w.Stash {
		ids = append(ids, entry.ID)
	}
	if objectID().MatchString(w.Head) {
		ids = append(ids, w.Head)
	}
	return union(ids)
}

// whole reports whether every object of the commits can be read.
func (w *sideWork) whole(ctx context.Context, commits ...string) (bool, error) {
	err := w.in.Stdin(git.Terminated(w.beyondBase(commits...), "\n")).
		Run(ctx, "pack-objects", "--revs", "--stdout", "--quiet", "--window=0", "--compression=0")
	if damaged(ctx, err) {
		return false, nil
	}
	return err == nil, err
}

// dropDamaged forgets the refs whose objects cannot be read, so that they do not cost the others.
func (w *sideWork) dropDamaged(ctx context.Context) error {
	all := w.commits()
	if ok, err := w.whole(ctx, all...); ok || err != nil {
		return err
	}
	for _, id := range all {
		if ok, err := w.whole(ctx, id); err != nil {
			return err
		} else if ok {
			continue
		}
		maps.DeleteFunc(w.Refs, func(_, target string) bool { return target == id })
		w.Stash = slices.DeleteFunc(w.Stash, func(e stashEntry) bool { return e.ID == id })
		if w.Head == id {
			w.Head = ""
		}
	}
	return nil
}

// reaches reports whether commit is in the given history, is one of others, or is an ancestor of one.
func (w *sideWork) reaches(ctx context.Context, others []string, commit string) (bool, error) {
	input := []string{commit}
	for _, id := range slices.Concat(others, w.givenTips()) {
		if id == commit {
			return true, nil
		} else if id != "" {
			input = append(input, "^"+id)
		}
	}
	beyond, err := w.in.Stdin(git.Terminated(input, "\n")).
		Line(ctx, "rev-list", "--max-count=1", "--ignore-missing", "--stdin")
	if damaged(ctx, err) {
		return true, nil // so there is nothing to keep
	}
	return beyond == "", err
}

// nameDetached makes a branch for each commit that no ref leads to.
func (w *sideWork) nameDetached(ctx context.Context) error {
	left := slices.Clone(w.left)
	for _, name := range slices.Sorted(maps.Keys(w.worktrees)) {
		if head := w.worktrees[name]; objectID().MatchString(head) {
			left = append(left, head)
		}
	}
	for _, id := range slices.Backward(left) {
		reached, err := w.reaches(ctx, append(w.commits(), w.state.Start), id)
		if err != nil {
			return err
		} else if reached {
			continue
		}
		if ok, err := w.whole(ctx, id); err != nil {
			return err
		} else if ok {
			w.Refs[branchPrefix+"detached-"+id[:7]] = id
		}
	}
	return nil
}

// nameWorktrees commits the files of each worktree that lies inside the
// checkout to a branch of its own. One that lay elsewhere went with the sandbox.
func (w *sideWork) nameWorktrees(ctx context.Context) error {
	for name, head := range w.worktrees {
		pointer := filepath.Clean(strings.TrimSpace(readRegular(w.work.gitDir(), "worktrees/"+name+"/gitdir")))
		if !filepath.IsAbs(pointer) {
			pointer = filepath.Join(w.repo.root, ".git", "worktrees", name, pointer)
		}
		dir, inside := strings.CutPrefix(filepath.Dir(pointer), w.work.dir+"/")
		if !inside {
			dir, inside = strings.CutPrefix(dir, w.repo.root+"/")
		}
		parent := w.commit(head)
		if !inside || parent == "" || !realParents(w.work.dir, dir+"/") {
			continue
		}
		tree, err := w.treeOfFolder(ctx, filepath.Join(w.work.dir, dir))
		if err != nil {
			return err
		}
		committed, err := w.in.Line(ctx, "rev-parse", "--verify", parent+"^{tree}")
		if damaged(ctx, err) || committed == tree {
			continue
		}
		err = pack(ctx, w.repo.store, w.objects, []string{tree, "^" + w.survey.Base.Visible}, "--revs")
		if err != nil {
			return err
		}
		text := fmt.Sprintf(
			"tree %s\nparent %s\nauthor %s 1 +0000\ncommitter %[3]s 1 +0000\n\nUncommitted files of a worktree\n",
			tree,
			parent,
			identity,
		)
		commit, err := writeObject(ctx, w.in, "commit", text)
		if err != nil {
			return err
		}
		w.Refs[branchPrefix+"worktree-"+commit[:7]] = commit
	}
	return nil
}

// offer lists the asides: the stash from its top, then the branches that HEAD does not hold.
func (w *sideWork) offer(ctx context.Context) error {
	for _, entry := range slices.Backward(w.Stash) {
		if err := w.add(ctx, repo.Aside{Kind: repo.AsideStash, Name: entry.message()}, entry.ID, false); err != nil {
			return err
		}
	}
	head := w.commit(w.Head)
	for _, ref := range slices.Sorted(maps.Keys(w.Refs)) {
		name, isBranch := strings.CutPrefix(ref, branchPrefix)
		if !isBranch {
			continue
		}
		merged, err := w.reaches(ctx, []string{head, w.state.Start}, w.Refs[ref])
		if err == nil && !merged {
			err = w.add(ctx, repo.Aside{Kind: repo.AsideBranch, Name: name}, w.Refs[ref], false)
		}
		if err != nil {
			return err
		}
	}
	if head == "" {
		return nil
	}
	if old, err := w.reaches(ctx, []string{w.state.Start}, head); old || err != nil {
		return err
	}
	name, isBranch := strings.CutPrefix(w.Head, branchPrefix)
	if !isBranch {
		name = "HEAD"
	}
	return w.add(ctx, repo.Aside{Kind: repo.AsideBranch, Name: name}, head, true)
}

// add completes an aside with the tree of a commit, unless the candidate has
// its work. The files are later than HEAD's commit, which therefore counts only
// if every one of its changes has been taken back.
func (w *sideWork) add(ctx context.Context, aside repo.Aside, commit string, isHead bool) error {
	if len(w.asides) == maxSideWork {
		return nil
	}
	changes, err := w.changes(ctx, commit, aside.Kind == repo.AsideStash)
	for _, e := range changes {
		current, changed := w.candidate[e.Path]
		if isHead && changed {
			return nil
		}
		if current != e && len(aside.Paths) < maxDropped {
			aside.Paths = append(aside.Paths, e.Path)
		}
	}
	if err == nil && len(aside.Paths) > 0 {
		aside.Tree, err = w.store(ctx, changes)
	}
	if err != nil && !damaged(ctx, err) {
		return err
	}
	if err == nil && aside.Tree != "" &&
		!slices.ContainsFunc(w.asides, func(a repo.Aside) bool { return a.Tree == aside.Tree }) {
		w.asides = append(w.asides, aside)
	}
	return nil
}

// changes returns how a commit differs from the base, less what no candidate may hold. Deletions come first.
func (w *sideWork) changes(ctx context.Context, commit string, isStash bool) ([]entry, error) {
	var removed, set []entry
	visit := func(d difference) {
		if d.Mode == modeAbsent {
			removed = append(removed, d.entry)
		} else if w.admits(d.entry) {
			set = append(set, d.entry)
		}
	}
	err := eachDifference(ctx, w.in, visit, "diff-tree", "-r", "-z", w.survey.Base.Visible, commit)
	if err == nil && isStash { // its third parent, if any, has the untracked files
		var all string
		all, err = w.in.Line(ctx, "rev-parse", commit+"^@")
		if parents := strings.Fields(all); len(parents) == 3 {
			err = eachDifference(ctx, w.in, visit, "diff-tree", "-r", "-z", "--root", "--no-commit-id", parents[2])
		}
	}
	if err == nil {
		set, err = withoutPlaceholders(ctx, w.in, set)
	}
	return slices.Concat(removed, set), err
}

func (w *sideWork) admits(e entry) bool {
	kind := fs.FileMode(0)
	if e.Mode == modeSymlink {
		kind = fs.ModeSymlink
	} else if !e.regular() {
		return false
	}
	return storable(e.Path, kind) && (!w.rules.Excludes(e.Path, false) || w.rules.Scrubs(e.Path)) &&
		!slices.ContainsFunc(
			strings.Split(e.Path, "/"),
			func(part string) bool { return part == "" || part == "." || part == ".." || reserved(part) },
		) &&
		!slices.ContainsFunc(w.survey.Dependencies, func(dir string) bool { return under(dir, e.Path) })
}

// store copies the changes into the store, and returns the full tree that has them.
func (w *sideWork) store(ctx context.Context, changes []entry) (string, error) {
	var blobs []string
	for _, e := range changes {
		if e.Mode != modeAbsent {
			blobs = append(blobs, e.ID)
		}
	}
	// Index-pack works out each id anew, so no object enters the store under a false one.
	if len(blobs) > 0 {
		err := w.in.Stdin(git.Terminated(blobs, "\n")).Read(ctx, func(objects *bufio.Reader) error {
			return w.repo.store.Stdin(objects).Run(ctx, "index-pack", "--stdin")
		}, "pack-objects", "--stdout", "--quiet", "--window=0", "--compression=1")
		if err != nil {
			return "", err
		}
	}
	visible, err := w.repo.edit(ctx, w.survey.Base.Visible, changes)
	if err != nil {
		return "", err
	}
	return w.keepAside(ctx, visible)
}

// carry packs the refs' objects for the implementer's next call.
func (w *sideWork) carry(ctx context.Context) (savedGit, error) {
	if w.Head == "" {
		w.Head = w.branch()
		w.Refs[w.Head] = cmp.Or(w.Refs[w.Head], w.state.Start)
	}
	commits := union(w.commits(), []string{w.state.Start})
	saved := savedGit{Start: w.state.Start, Refs: w.agentRefs, Objects: digest(commits, w.given.Key)}
	objects := filepath.Join(w.repo.keptDir(w.run), saved.Objects)
	if err := privatefs.Dir(filepath.Join(objects, "pack")); err != nil {
		return savedGit{}, err
	}
	if err := pack(ctx, w.in, objects, w.beyondBase(commits...), "--revs"); damaged(ctx, err) {
		return savedGit{}, nil // the asides stand without it
	} else if err != nil {
		return savedGit{}, err
	}
	return saved, w.keepHistory(saved, w.given)
}
