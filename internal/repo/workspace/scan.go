package workspace

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/privatefs"
)

const (
	// maxPath keeps a path, with the slot's own in front, within what the kernel opens.
	maxPath = 3000
	// maxIgnoreFile bounds a .gitignore; a larger one is not read.
	maxIgnoreFile = 1 << 20
)

// leftovers are the paths at which the work checkout differs from a fresh one
// of the same tree. Knowing them lets a sweep skip the rest.
type leftovers struct {
	Litter  []string // ignored files and empty folders
	Touched []string // files of the tree that an agent wrote; they may have odd modes, links or attributes
	Dropped []string
	Forced  []string // ignored files that join the tree, since they were moved or added to git
}

// A scan is one walk over the work checkout. Git's own would hang on a FIFO
// named .gitignore, pass over a folder that it cannot enter, and say nothing of
// a .git in a tracked folder.
type scan struct {
	root         string
	live         *os.Root // as in checkout
	rules        exclude.Rules
	dependencies []string
	unseen       map[string]bool // the index's paths not met yet; true for a submodule
	folders      map[string]bool // the folders of the index and of the base
	unchanged    map[string]bool // the outermost folders that are as the index has them, until they are met
	revivable    map[string]bool // the base's files that an earlier round deleted
	hidden       map[string]bool // the excluded files (true) and their folders (false)

	forced map[string]bool // the paths that no ignore rule keeps out (true) and their folders (false)

	added, deleted, litter, dropped []string
	ignored                         []string // the files and folders that an ignore rule kept out
}

// An ignoreFile is a list of patterns for the paths that begin with prefix.
type ignoreFile struct {
	prefix string
	list   exclude.List
}

// scan walks the work checkout. The paths in forced count as not ignored. With compared,
// it does not enter the folders that are known to be unchanged.
func (s *Slot) scan(ctx context.Context, forced []string, compared *comparedIndex) (_ *scan, err error) {
	w := &scan{
		root: s.work.dir, live: s.work.live, rules: s.rules, dependencies: s.survey.Dependencies,
		unseen: map[string]bool{}, folders: map[string]bool{}, revivable: map[string]bool{}, hidden: map[string]bool{},
		forced: map[string]bool{}, unchanged: map[string]bool{},
	}
	for _, name := range forced {
		for dir := range parents(name) {
			w.forced[dir] = false
		}
	}
	for _, name := range forced {
		w.forced[name] = true
	}
	for _, e := range s.state.Given.Hidden {
		w.hidden[e.Path] = true
		for dir := range parents(e.Path) {
			w.hidden[dir] = false
		}
	}
	if compared != nil {
		w.expectChanged(compared)
	} else {
		err = w.expectAll(ctx, s.work)
	}
	if base, given := s.survey.Base.Visible, s.state.Given.Visible; err == nil && given != base {
		err = s.repo.store.Each(ctx, func(name string) {
			w.revivable[name] = true
			for dir := range parents(name) {
				w.folders[dir] = true
			}
		}, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=D", base, given)
	}
	if err != nil {
		return nil, err
	}
	_, err = w.folder(ctx, "", []ignoreFile{{prefix: "", list: exclude.Parse(s.state.Ignores)}}, false)
	if err != nil {
		return nil, err
	}
	w.missUnreached(compared)
	w.deleted = slices.Sorted(maps.Keys(w.unseen))
	return w, nil
}

// folder sorts the content of dir, and reports whether any of it is in the tree.
func (w *scan) folder(ctx context.Context, dir string, ignores []ignoreFile, ignored bool) (kept bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	entries, err := w.list(dir)
	if err != nil {
		return false, err
	}
	prefix := strings.TrimPrefix(dir+"/", "/")
	for _, e := range entries {
		switch {
		case e.Name() == ".git" && dir != "" && !w.folders[dir] && w.isLinkedCheckout(dir):
			w.dropped = append(w.dropped, dir)
			return false, nil
		case e.Name() == ".gitignore" && e.Type().IsRegular() && !ignored:
			list, err := w.ignoreList(dir)
			if err != nil {
				return false, err
			}
			ignores = append(slices.Clip(ignores), ignoreFile{prefix: prefix, list: list})
		}
	}
	for _, e := range entries {
		name := prefix + e.Name()
		submodule, tracked := w.unseen[name]
		inTree := false
		switch {
		case !e.IsDir() && !e.Type().IsRegular() && e.Type() != fs.ModeSymlink:
			if w.live == nil {
				err = os.Remove(filepath.Join(w.root, name)) // a FIFO or socket has no content, and would block git
			}
		case tracked && (e.Type().IsRegular() || !e.IsDir() && storable(name, e.Type())):
			delete(w.unseen, name)
			inTree = true
		case submodule && e.IsDir():
			delete(w.unseen, name)
			inTree, err = true, w.submodule(name)
		case e.Name() == ".git", slices.Contains(w.dependencies, name):
			w.litter = append(w.litter, name) // a mount point, or what a scaffolder made
		case e.IsDir():
			inTree, err = w.subfolder(ctx, name, ignores, ignored || isIgnored(ignores, name, true))
		default:
			inTree = w.file(name, e.Type(), ignored || isIgnored(ignores, name, false))
		}
		if err != nil {
			return false, err
		}
		kept = kept || inTree
	}
	return kept, nil
}

func (w *scan) subfolder(ctx context.Context, dir string, ignores []ignoreFile, ignored bool) (kept bool, err error) {
	isFile, holdsHidden := w.hidden[dir]
	forced, holdsForced := w.forced[dir]
	ignored = ignored && !forced
	switch {
	case isFile, !storable(dir, fs.ModeDir):
		w.dropped = append(w.dropped, dir)
		return false, nil
	case w.unchanged[dir]:
		delete(w.unchanged, dir)
		return true, nil
	case !ignored, w.folders[dir], holdsHidden, holdsForced, w.rules.Guards(dir):
		before := len(w.litter)
		if kept, err = w.folder(ctx, dir, ignores, ignored); kept || err != nil {
			return kept, err
		}
		w.litter = w.litter[:before]
	default:
		w.ignored = append(w.ignored, dir)
	}
	w.litter = append(w.litter, dir)
	return false, nil
}

// file sorts an untracked file or symlink, and reports whether it joins the tree.
func (w *scan) file(name string, kind fs.FileMode, ignored bool) bool {
	_, displacesHidden := w.hidden[name]
	switch {
	case displacesHidden, w.rules.Excludes(name, false) && !w.revivable[name], !storable(name, kind):
		w.dropped = append(w.dropped, name)
	case ignored && !w.revivable[name] && !w.forced[name]:
		w.litter, w.ignored = append(w.litter, name), append(w.ignored, name)
	default:
		w.added = append(w.added, name)
		return true
	}
	return false
}

// submodule drops whatever was put in a submodule's folder. A .git there goes
// at once, because git would read it to compare the submodule's commit.
func (w *scan) submodule(dir string) error {
	entries, err := w.list(dir)
	if err != nil || len(entries) == 0 || w.live != nil {
		return err
	}
	w.dropped = append(w.dropped, dir)
	return privatefs.RemoveAll(filepath.Join(w.root, dir, ".git"))
}

// list reads a folder, first giving back any access that an agent took away.
func (w *scan) list(dir string) ([]fs.DirEntry, error) {
	folder := filepath.Join(w.root, dir)
	info, err := os.Lstat(folder)
	if err != nil {
		return nil, err
	}
	if info.Mode()&0o700 != 0o700 && w.live == nil {
		if err := os.Chmod(folder, 0o755); err != nil {
			return nil, err
		}
	}
	return os.ReadDir(folder)
}

func readIgnoreFile(file string) (exclude.List, error) {
	if info, err := os.Lstat(file); err != nil || info.Size() > maxIgnoreFile {
		return nil, err
	}
	if err := makeReadable(file); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(file)
	return exclude.Parse(string(text)), err
}

// isIgnored asks the nearest ignore file that has an answer.
func isIgnored(files []ignoreFile, name string, folder bool) bool {
	for _, file := range slices.Backward(files) {
		if ignored, decided := file.list.Match(name[len(file.prefix):], folder); decided {
			return ignored
		}
	}
	return false
}

// storable reports whether git takes the last part of name into a tree.
func storable(name string, kind fs.FileMode) bool {
	last := path.Base(name)
	return len(name) <= maxPath && !reserved(last) &&
		(kind != fs.ModeSymlink || !strings.EqualFold(last, ".gitmodules"))
}

// reserved reports whether some file system would take name for .git.
func reserved(name string) bool {
	for part := range strings.SplitSeq(strings.ToLower(name), `\`) {
		part, _, _ = strings.Cut(part, ":")
		part = strings.TrimRight(part, ". ")
		if part == ".git" || part == "git~1" {
			return true
		}
	}
	return false
}
