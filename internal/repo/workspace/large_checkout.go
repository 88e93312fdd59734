package workspace

import (
	"os"
	"path/filepath"
	"strings"
)

// largeIndex is the size of git's index, in bytes, for about 20,000 files.
const largeIndex = 2 << 20

// IsLarge reports whether the checkout at root has so many files that git status takes a while.
// It goes by the size of git's index, and starts no program.
func IsLarge(root string) bool {
	dir := filepath.Join(root, ".git")
	if pointer, err := os.ReadFile(dir); err == nil { // a linked worktree or a submodule
		dir = strings.TrimRight(strings.TrimPrefix(string(pointer), "gitdir: "), "\r\n")
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(root, dir)
		}
	}
	index, err := os.Stat(filepath.Join(dir, "index"))
	return err == nil && index.Size() >= largeIndex
}
