package workspace

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/repo/rewrite"
)

// A checkout or a revert of an old commit writes the history's placeholders into files. This file keeps
// them out of every saved tree.

// splitPlaceholders sets apart the files of the checkout that hold a placeholder.
func (c checkout) splitPlaceholders(names []string) (others, placeholders []string) {
	for _, name := range names {
		file := filepath.Join(c.dir, name)
		var content []byte
		if info, err := os.Lstat(file); err == nil && info.Size() <= rewrite.MaxPlaceholder {
			if info.Mode().IsRegular() {
				content, _ = os.ReadFile(file) // git reports a file that cannot be read
			} else if target, err := os.Readlink(file); err == nil {
				content = []byte(target)
			}
		}
		if rewrite.IsPlaceholder(content) {
			placeholders = append(placeholders, name)
		} else {
			others = append(others, name)
		}
	}
	return others, placeholders
}

// withoutPlaceholders returns the files whose blobs hold real content.
func withoutPlaceholders(ctx context.Context, in git.Runner, files []entry) ([]entry, error) {
	placeholders := map[string]bool{}
	err := eachBlob(ctx, in, files, func(e entry, size int64, content io.Reader) error {
		if size > rewrite.MaxPlaceholder {
			return nil
		}
		text, err := io.ReadAll(content)
		placeholders[e.ID] = rewrite.IsPlaceholder(text)
		return err
	})
	return slices.DeleteFunc(files, func(e entry) bool { return placeholders[e.ID] }), err
}
