package workspace

import (
	"context"
	"io"
	"path/filepath"
	"strings"
)

// maxListed bounds the text of one file of a Listing. Lock files come closest.
const maxListed = 32 << 20

// A Listing is the files of a stored tree, the excluded ones too, so nothing
// read from it may be shown to an agent.
type Listing struct {
	repo    *Repo
	tree    string
	entries map[string]entry // those asked for so far; zero where there is no file
}

// List returns the files of a tree. It reads only what is asked of it.
func (r *Repo) List(tree string) (Listing, error) {
	return Listing{repo: r, tree: tree, entries: map[string]entry{}}, checkIDs(tree)
}

func (l Listing) each(ctx context.Context, visit func(entry), args ...string) error {
	return l.repo.store.Env("GIT_LITERAL_PATHSPECS=1").Each(ctx, func(line string) {
		header, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(header); fields[1] == "blob" { // mode type id
			visit(entry{Path: name, Mode: fields[0], ID: fields[2]})
		}
	}, append([]string{"ls-tree", "-z"}, args...)...)
}

// Paths returns the paths of the files that choose accepts.
func (l Listing) Paths(ctx context.Context, choose func(path string) bool) (paths []string, err error) {
	err = l.each(ctx, func(e entry) {
		if choose(e.Path) {
			paths = append(paths, e.Path)
		}
	}, "-r", l.tree)
	return paths, err
}

func (l Listing) find(ctx context.Context, path string) (file entry, err error) {
	file, asked := l.entries[path]
	if asked || !filepath.IsLocal(path) || len(path) > maxPath || strings.ContainsRune(path, 0) {
		return file, nil
	}
	err = l.each(ctx, func(e entry) {
		if e.Path == path {
			file = e
		}
	}, l.tree, "--", path)
	if err == nil {
		l.entries[path] = file
	}
	return file, err
}

// Text returns a file's content, or a symlink's target. For a file of more
// than 32 MiB it returns the object's id, which still tells two versions apart.
func (l Listing) Text(ctx context.Context, path string) (text string, found bool, err error) {
	file, err := l.find(ctx, path)
	if err != nil || file.ID == "" {
		return "", false, err
	}
	err = eachBlob(ctx, l.repo.store, []entry{file}, func(_ entry, size int64, content io.Reader) error {
		text = file.ID
		if size > maxListed {
			return nil
		}
		data, err := io.ReadAll(content)
		text = string(data)
		return err
	})
	return text, true, err
}

// Without returns tree less the files at paths.
func (r *Repo) Without(ctx context.Context, tree string, paths []string) (string, error) {
	entries := make([]entry, len(paths))
	for i, path := range paths {
		entries[i].Path = path
	}
	return r.without(ctx, tree, entries)
}
