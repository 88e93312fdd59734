package runner

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/sandbox"
)

// trustIndex has git take the paths before "--" from its index, and then runs
// what follows. Git would otherwise call a hidden file deleted or emptied.
const trustIndex = `for hidden; do [ "$hidden" = -- ] && break; printf '%s\0' "$hidden"; done |
	xargs -0 git --literal-pathspecs ls-files -z -- | git update-index -z --skip-worktree --stdin
while [ "$1" != -- ]; do shift; done
shift
exec "$@"`

// hideInWorkspace covers those of a launch's paths that the workspace has. The
// covers exist only in the sandbox, so the candidate keeps the real files.
func hideInWorkspace(spec sandbox.Spec, patterns []string) sandbox.Spec {
	workspace := mountAt(spec.Mounts, spec.Dir)
	if workspace == nil || len(patterns) == 0 {
		return spec
	}
	found := present(workspace.Source, patterns)
	for _, name := range found {
		spec.Hide = append(spec.Hide, filepath.Join(spec.Dir, name))
	}
	gitDir := filepath.Join(spec.Dir, ".git")
	git := mountAt(spec.Mounts, gitDir)
	switch {
	case len(found) == 0 || git == nil:
		return spec
	case git.Access != sandbox.Writable:
		git.Access = sandbox.Throwaway
	case git.Source == gitDir: // Only the index of a private git folder may be changed.
		return spec
	}
	spec.Args = slices.Concat([]string{"/bin/sh", "-c", trustIndex, "landrail"}, found, []string{"--"}, spec.Args)
	return spec
}

// mountAt returns the mount that shows at target, or nil.
func mountAt(mounts []sandbox.Mount, target string) *sandbox.Mount {
	for i, mount := range slices.Backward(mounts) {
		if cmp.Or(mount.Target, mount.Source) == target {
			return &mounts[i]
		}
	}
	return nil
}

// present lists the paths below root that patterns name.
func present(root string, patterns []string) (found []string) {
	var nested []string
	for _, pattern := range patterns {
		if name, ok := strings.CutPrefix(pattern, adapter.Nested); ok {
			nested = append(nested, name)
		} else if _, err := os.Lstat(filepath.Join(root, pattern)); err == nil {
			found = append(found, pattern)
		}
	}
	if nested == nil {
		return found
	}
	// What we cannot read, the agent cannot either.
	_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.IsDir() && (path == ".git" || slices.Contains(patterns, path)):
			return fs.SkipDir
		case err == nil && path != entry.Name() && slices.Contains(nested, entry.Name()):
			found = append(found, path)
		}
		return nil
	})
	return found
}
