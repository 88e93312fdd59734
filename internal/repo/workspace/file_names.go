package workspace

import (
	"context"
	"io/fs"
	"os"
	"path"

	"github.com/landrail/landrail/internal/repo"
)

// EachFileName tells visit the slash path of each file that a run on base starts from, excluded ones too.
// It reads the user's repository and writes nothing. A dirty base may name a file twice, or one that is deleted.
func (r *Repo) EachFileName(ctx context.Context, base repo.Base, visit func(name string)) error {
	if base.Stacked { // only the store has this tree
		return r.borrowing().Each(ctx, visit, "ls-tree", "-r", "-z", "--name-only", "--full-tree", base.Tree)
	}
	if base.Dirty {
		return r.user.Each(ctx, visit, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	}
	return r.user.Each(ctx, visit, "ls-tree", "-r", "-z", "--name-only", "--full-tree", base.Tree)
}

// EachFileNameIn is EachFileName for a folder that has no commit. It stays out of git's and installed folders.
func EachFileNameIn(root string, visit func(name string)) error {
	return fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case err != nil: // A run cannot read it either.
		case !entry.IsDir():
			visit(name)
		case base == ".git", base == "node_modules", name != "." && has(path.Join(root, name), "pyvenv.cfg"):
			return fs.SkipDir
		}
		return nil
	})
}
