package workspace

import (
	"context"
	"errors"
	"io"
)

// ErrIncompleteTexts means that the chosen files of a tree cannot all be read.
var ErrIncompleteTexts = errors.New("the files are too many or too large to read, or one is a symlink")

// ChosenTexts returns the content of each file that choose accepts, by its path. A symlink among them, or
// more than maxFiles files or 32 MiB, is an [ErrIncompleteTexts].
func (l Listing) ChosenTexts(
	ctx context.Context,
	maxFiles int,
	choose func(path string) bool,
) (map[string]string, error) {
	var files []entry
	linked := false
	err := l.each(ctx, func(e entry) {
		if len(files) <= maxFiles && choose(e.Path) {
			files, linked = append(files, e), linked || e.Mode == "120000"
		}
	}, "-r", l.tree)
	if err != nil {
		return nil, err
	}
	if linked || len(files) > maxFiles {
		return nil, ErrIncompleteTexts
	}
	texts, total := map[string]string{}, int64(0)
	err = eachBlob(ctx, l.repo.store, files, func(e entry, size int64, content io.Reader) error {
		if total += size; total > maxListed {
			return nil
		}
		data, err := io.ReadAll(content)
		texts[e.Path] = string(data)
		return err
	})
	if err == nil && total > maxListed {
		return nil, ErrIncompleteTexts
	}
	return texts, err
}
