package workspace

import (
	"context"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/repo"
)

// maxLinkedFiles bounds what FindFiles visits through symlinks, since links to folders can multiply.
const maxLinkedFiles = 20_000

// A BaseFile is a regular file of a base that no rule excludes.
type BaseFile struct {
	// Path may lead through symlinks, and RealPath does not.
	Path, RealPath string
	Executable     bool
	id             string
}

func baseFile(name string, e entry) BaseFile {
	return BaseFile{Path: name, RealPath: e.Path, Executable: e.Mode == "100755", id: e.ID}
}

// A Finder chooses files by their paths.
type Finder struct {
	// Key names what Accepts does. Results are cached under it, so it must change with that function.
	Key     string
	Accepts func(path string) bool
}

// FindFiles lists the base's files that finder accepts, in order. It follows the
// symlinks that finder accepts, to files and to folders, as long as they stay in the tree.
func (r *Repo) FindFiles(
	ctx context.Context,
	base repo.Base,
	view repo.View,
	finder Finder,
) (files []BaseFile, err error) {
	surveyed, err := r.survey(ctx, base, view)
	if err != nil {
		return nil, err
	}
	accepted, err := r.findEntries(ctx, surveyed.Base.Visible, finder)
	if err != nil {
		return nil, err
	}
	var links []string
	for _, e := range accepted {
		switch {
		case e.regular():
			files = append(files, baseFile(e.Path, e))
		case e.Mode == modeSymlink:
			links = append(links, e.Path)
		}
	}
	if len(links) == 0 {
		return files, nil
	}
	tree, err := r.loadLinkedTree(ctx, surveyed.Base.Visible)
	if err != nil {
		return nil, err
	}
	for _, link := range links {
		tree.follow(link, link, nil, func(file BaseFile) {
			if finder.Accepts(file.Path) {
				files = append(files, file)
			}
		})
	}
	slices.SortFunc(files, func(a, b BaseFile) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

// findEntries returns the entries of a tree that finder accepts. It caches them, since
// listing a large tree would otherwise be much of a warm run's work.
func (r *Repo) findEntries(ctx context.Context, tree string, finder Finder) (accepted []entry, err error) {
	file := filepath.Join(r.dir, "surveys", digest("found", tree, finder.Key))
	// The record starts with the tree, so that finding nothing differs from having no record.
	record, err := load[[]string](file)
	if err != nil || len(record) == 0 {
		record = []string{tree}
		err = r.store.Each(ctx, func(line string) {
			if _, name, _ := strings.Cut(line, "\t"); finder.Accepts(name) {
				record = append(record, line)
			}
		}, "ls-tree", "-r", "-z", tree)
		if err == nil {
			err = save(file, record)
		}
	}
	for _, line := range record[1:] {
		header, name, _ := strings.Cut(line, "\t")
		accepted = append(accepted, listed(header, name))
	}
	return accepted, err
}

// ReadFiles gives visit the size and the content of each file, in order. It need not read the content.
func (r *Repo) ReadFiles(
	ctx context.Context,
	files []BaseFile,
	visit func(file BaseFile, size int64, content io.Reader) error,
) error {
	entries := make([]entry, len(files))
	for i, file := range files {
		entries[i] = entry{Path: file.Path, ID: file.id}
	}
	next := 0
	return eachBlob(ctx, r.store, entries, func(_ entry, size int64, content io.Reader) error {
		next++
		return visit(files[next-1], size, content)
	})
}

// A linkedTree is a whole tree in memory, in which symlinks can be followed without asking git.
type linkedTree struct {
	entries []entry           // in the order of their paths
	targets map[string]string // by the link's path
	visited int
}

func (r *Repo) loadLinkedTree(ctx context.Context, id string) (*linkedTree, error) {
	tree := &linkedTree{targets: map[string]string{}}
	var links []entry
	err := r.eachEntry(ctx, id, func(e entry) {
		tree.entries = append(tree.entries, e)
		if e.Mode == modeSymlink {
			links = append(links, e)
		}
	})
	if err != nil {
		return nil, err
	}
	return tree, eachBlob(ctx, r.store, links, func(e entry, _ int64, content io.Reader) error {
		target, err := io.ReadAll(io.LimitReader(content, maxPath))
		tree.targets[e.Path] = string(target)
		return err
	})
}

// resolve returns name without symlinks. It reports false for a loop, and for a way out of the tree.
func (t *linkedTree) resolve(name string) (string, bool) {
	resolved, rest := ".", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		target, isLink := t.targets[next]
		switch {
		case !fs.ValidPath(next), links > maxLinks, path.IsAbs(target):
			return "", false
		case isLink:
			links, rest = links+1, append(strings.Split(target, "/"), rest[1:]...)
		default:
			resolved, rest = next, rest[1:]
		}
	}
	return resolved, true
}

// follow visits the files that link leads to, with their paths below name. through lists the links taken so far.
func (t *linkedTree) follow(name, link string, through []string, visit func(BaseFile)) {
	target, ok := t.resolve(link)
	through = append(slices.Clip(through), link)
	if !ok || target == "." || slices.ContainsFunc(through, func(taken string) bool { return under(target, taken) }) {
		return // a link to a folder that holds it has no end
	}
	byPath := func(e entry, name string) int { return strings.Compare(e.Path, name) }
	if at, isFile := slices.BinarySearchFunc(t.entries, target, byPath); isFile && t.entries[at].regular() {
		visit(baseFile(name, t.entries[at]))
		return
	}
	first, _ := slices.BinarySearchFunc(t.entries, target+"/", byPath)
	for _, e := range t.entries[first:] {
		below, inside := strings.CutPrefix(e.Path, target+"/")
		if t.visited++; !inside || t.visited > maxLinkedFiles {
			return
		}
		if e.regular() {
			visit(baseFile(name+"/"+below, e))
		} else if e.Mode == modeSymlink {
			t.follow(name+"/"+below, e.Path, through, visit)
		}
	}
}
