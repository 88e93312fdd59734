package git

import (
	"context"
	"path/filepath"
)

// CopyTrees gives the git folder at to whatever it lacks of the trees, which are
// full ids. One that is written ^ID names a tree that it has, and spares reading that.
func (r Runner) CopyTrees(ctx context.Context, to string, trees ...string) error {
	objects := filepath.Join(to, "objects")
	return r.Env("GIT_ALTERNATE_OBJECT_DIRECTORIES="+Quote(objects)).Stdin(Terminated(trees, "\n")).Run(ctx,
		"pack-objects", "--revs", "--local", "--quiet", "--non-empty", "--window=0", "--compression=1",
		filepath.Join(objects, "pack", "pack"))
}
