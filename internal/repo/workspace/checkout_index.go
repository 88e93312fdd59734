package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/repo/git/index"
)

// This file changes a checkout at a cost that follows the change. Git works on an index of just the
// paths concerned, and its entries are then put into the whole index. Whatever fails here is done
// again by git on the whole index.

var errNeedsGit = errors.New("only git can make this change to the index")

// withPart runs a git command on an index of only these entries, and returns the entries that it leaves.
func (c checkout) withPart(entries []index.Entry, command func(in git.Runner) error) ([]index.Entry, error) {
	file := c.index() + ".part"
	defer os.Remove(file)
	part := index.New(c.hash)
	part.Edit(nil, entries)
	if err := errors.Join(os.RemoveAll(file+".lock"), part.Write(file)); err != nil {
		return nil, err
	}
	if err := command(c.git.Env("GIT_INDEX_FILE=" + file)); err != nil {
		return nil, err
	}
	part, err := index.Read(file, c.hash)
	if err != nil {
		return nil, err
	}
	return part.Entries(), nil
}

// updateInPart brings the checkout to a tree by writing only the files that differ from it.
func (c checkout) updateInPart(ctx context.Context, to string, swept []string, how movement) error {
	whole, err := index.Read(c.index(), c.hash)
	if err != nil {
		return err
	}
	gone, wanted, err := c.planUpdate(ctx, whole, to, func() ([]index.Entry, error) {
		switch how {
		case trusting:
			return nil, nil
		case settled:
			return whole.Displaced(ctx, c.dir, swept)
		default:
			return whole.Changed(ctx, c.dir)
		}
	})
	if err != nil || len(gone)+len(wanted) == 0 && whole.Tree() == to {
		return err
	}
	whole.Edit(gone, wanted)
	if whole.Tree() != to { // it has an empty folder, or a mode that git no longer writes
		return errNeedsGit
	}
	if err := removeWithFolders(c.dir, gone); err != nil {
		return err
	}
	if len(wanted) > 0 {
		written, err := c.withPart(wanted, func(in git.Runner) error {
			return in.Run(ctx, "checkout-index", "--all", "--force", "--index")
		})
		if err != nil {
			return err
		}
		whole.Edit(nil, written)
	}
	return whole.Write(c.index())
}

// planUpdate returns the paths to delete and the files to write. Those include the stale files.
func (c checkout) planUpdate(
	ctx context.Context,
	whole *index.Index,
	to string,
	findStale func() ([]index.Entry, error),
) (gone []string, wanted []index.Entry, err error) {
	from := whole.Tree()
	var stale []index.Entry
	var looking errgroup.Group
	looking.Go(func() (err error) {
		stale, err = findStale()
		return err
	})
	differing := map[string]difference{}
	if from != to {
		// Git would read the whole index first, although two trees need none.
		withoutIndex := c.git.Env("GIT_INDEX_FILE=" + c.index() + ".none")
		err = eachDifference(ctx, withoutIndex, func(d difference) { differing[d.Path] = d },
			"diff-tree", "-r", "-z", "--ignore-submodules=none", from, to)
	}
	if err := errors.Join(err, looking.Wait()); err != nil {
		return nil, nil, err
	}
	for _, e := range stale {
		if _, differs := differing[e.Path()]; !differs {
			differing[e.Path()] = difference{entry: entry{Path: e.Path(), Mode: e.Mode(), ID: e.ID()}}
		}
	}
	for name, d := range differing {
		switch {
		case d.Mode == modeGitlink, d.before.Mode == modeGitlink:
			return nil, nil, errNeedsGit
		case d.Mode == modeAbsent:
			gone = append(gone, name)
		default:
			e, err := index.NewEntry(name, d.Mode, d.ID)
			if err != nil {
				return nil, nil, err
			}
			wanted = append(wanted, e)
		}
	}
	return gone, wanted, nil
}

// removeWithFolders deletes files from root, and the folders that this leaves empty, as git does.
func removeWithFolders(root string, names []string) error {
	for _, name := range names {
		if !filepath.IsLocal(name) {
			return errNeedsGit
		}
		if !realParents(root, name) {
			continue
		}
		if err := os.Remove(filepath.Join(root, name)); err != nil && !absent(err) {
			return err
		}
		for _, dir := range slices.Backward(slices.Collect(parents(name))) {
			if syscall.Rmdir(filepath.Join(root, dir)) != nil {
				break
			}
		}
	}
	return nil
}

// A comparedIndex is the whole index of a checkout, and how the files differ from it.
type comparedIndex struct {
	index.Comparison
	whole *index.Index
}

func (c checkout) compare(ctx context.Context) (*comparedIndex, error) {
	whole, err := index.Read(c.index(), c.hash)
	if err != nil {
		return nil, err
	}
	comparison, err := whole.Compare(ctx, c.dir)
	return &comparedIndex{Comparison: comparison, whole: whole}, err
}

// stageInPart is stage, at the cost of one stat for each file that is unchanged.
func (s *Slot) stageInPart(ctx context.Context) (found *scan, tree string, err error) {
	compared, err := s.work.compare(ctx)
	if err != nil {
		return nil, "", err
	}
	if found, err = s.scanWithForced(ctx, compared); err != nil {
		return nil, "", err
	}
	var modified []string
	for _, e := range compared.Changed {
		if _, deleted := found.unseen[e.Path()]; !deleted {
			modified = append(modified, e.Path())
		}
	}
	touched, err := s.toRead(modified, found)
	if err != nil {
		return nil, "", err
	}
	if err := s.recordLeftovers(found, touched); err != nil {
		return nil, "", err
	}
	tree, err = s.storeInPart(ctx, compared.whole, found.deleted, touched)
	return found, tree, err
}

// storeInPart stores the touched files and the tree that results, and brings the index to it.
func (s *Slot) storeInPart(ctx context.Context, whole *index.Index, deleted, touched []string) (_ string, err error) {
	before := whole.Tree()
	var read []index.Entry
	if len(touched) > 0 {
		read, err = s.work.withPart(nil, func(in git.Runner) error {
			return in.Stdin(git.Terminated(touched, "\x00")).Run(ctx, "update-index", "--add", "-z", "--stdin")
		})
		if err != nil {
			return "", err
		}
	}
	changes := make([]entry, 0, len(deleted)+len(read))
	for _, name := range deleted {
		changes = append(changes, entry{Path: name, Mode: modeAbsent})
	}
	for _, e := range read {
		changes = append(changes, entry{Path: e.Path(), Mode: e.Mode(), ID: e.ID()})
	}
	if len(read) != len(touched) || len(changes) == 0 && !s.isKnownTree(before) {
		return "", errNeedsGit
	} else if len(changes) == 0 {
		return before, nil
	}
	tree, err := s.repo.edit(ctx, before, changes)
	if err != nil {
		return "", err
	}
	// Git and the index have each worked out the tree, so a fault in either shows here.
	if whole.Edit(deleted, read); whole.Tree() != tree {
		return "", errNeedsGit
	}
	return tree, whole.Write(s.work.index())
}

// isKnownTree reports whether the store is sure to have tree. An index can stand for one that was never written.
func (s *Slot) isKnownTree(tree string) bool {
	return tree == s.state.Given.Visible || tree == s.state.Saved.Visible
}
