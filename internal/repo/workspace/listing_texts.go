package workspace

import (
	"context"
	"io"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
)

const (
	// maxTexts bounds the bytes that one call of Texts holds.
	maxTexts = 128 << 20
	// maxPathArguments is how many paths go on one command line.
	maxPathArguments = 100
)

// Texts is Text for many files, at the cost of one. The map has no key for a path without a file.
func (l Listing) Texts(ctx context.Context, paths []string) (map[string]string, error) {
	texts := map[string]string{}
	if len(paths) == 0 {
		return texts, nil
	}
	wanted, args := map[string]bool{}, []string{"-r", l.tree}
	for _, path := range paths {
		wanted[path] = true
	}
	if len(paths) <= maxPathArguments {
		args = append(append(args, "--"), paths...)
	}
	var files []entry
	err := l.each(ctx, func(e entry) {
		if wanted[e.Path] {
			files, l.entries[e.Path] = append(files, e), e
		}
	}, args...)
	if err != nil || len(files) == 0 {
		return texts, err
	}
	room := int64(maxTexts)
	err = eachBlob(ctx, l.repo.store, files, func(e entry, size int64, content io.Reader) error {
		if texts[e.Path] = e.ID; size > min(room, maxListed) {
			return nil
		}
		data, err := io.ReadAll(content)
		texts[e.Path], room = string(data), room-size
		return err
	})
	return texts, err
}

// Mentioning returns the text files that contain one of the words. Pathspecs, if any, say where to look.
func (l Listing) Mentioning(ctx context.Context, words []string, pathspecs ...string) (paths []string, err error) {
	args := []string{"grep", "-l", "-z", "-I", "-F", "--no-color"}
	for _, word := range words {
		args = append(args, "-e", word)
	}
	err = l.repo.store.Each(ctx, func(line string) {
		paths = append(paths, strings.Clone(strings.TrimPrefix(line, l.tree+":")))
	}, append(append(args, l.tree, "--"), pathspecs...)...)
	if proc.ExitCode(err) == 1 { // nothing matched
		return nil, nil
	}
	return paths, err
}

// WithTexts returns tree with new content in the regular files that it has at the paths of texts.
func (r *Repo) WithTexts(ctx context.Context, tree string, texts map[string]string) (string, error) {
	if len(texts) == 0 {
		return tree, nil
	}
	listing, err := r.List(tree)
	if err != nil {
		return "", err
	}
	var files []entry
	for path, text := range texts {
		file, err := listing.find(ctx, path)
		if err != nil {
			return "", err
		}
		if !file.regular() {
			continue
		}
		if file.ID, err = writeObject(ctx, r.store, "blob", text); err != nil {
			return "", err
		}
		files = append(files, file)
	}
	return r.edit(ctx, tree, files)
}
