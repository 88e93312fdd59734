package workspace

import (
	"context"
	"fmt"
)

// Replace returns the listing's tree with other content in one of its regular files. No ref keeps the new tree.
func (l Listing) Replace(ctx context.Context, path, text string) (string, error) {
	file, err := l.find(ctx, path)
	if err != nil {
		return "", err
	}
	if file.ID == "" || !file.regular() {
		return "", fmt.Errorf("%q is no regular file of tree %s", path, l.tree)
	}
	if file.ID, err = writeObject(ctx, l.repo.store, "blob", text); err != nil {
		return "", err
	}
	return l.repo.edit(ctx, l.tree, []entry{file})
}

// Regular reports whether path is a file, and not a symlink or absent.
func (l Listing) Regular(ctx context.Context, path string) (bool, error) {
	file, err := l.find(ctx, path)
	return file.ID != "" && file.regular(), err
}
