package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/git"
)

// A folder with no repository is taken for a project up to these sizes. Beyond
// them it is more likely a run that was started in the wrong place.
const (
	maxFolderFiles = 20_000
	maxFolderBytes = 1 << 30
)

// OpenFolder opens a folder that has no repository. Git works on it from
// a git folder of ours, so nothing appears in it.
func OpenFolder(ctx context.Context, host proc.Env, root, stateDir string) (*Repo, error) {
	if err := git.CheckVersion(ctx, host); err != nil {
		return nil, err
	}
	dir, err := privateDir(stateDir, root, folderName(root))
	if err != nil {
		return nil, err
	}
	r := &Repo{host: host, root: root, hash: "sha1", dir: dir}
	r.common = filepath.Join(r.dir, "folder.git")
	r.user = git.User(host, root).Env("GIT_DIR="+r.common, "GIT_WORK_TREE="+root)
	r.store = git.Private(host, r.Store())
	return r, r.checkFormat()
}

func folderName(root string) string { return digest(root, "folder") }

// GitDir is the repository's main git folder, which is ours for a plain folder.
func (r *Repo) GitDir() string { return r.common }

// createGitDir makes a plain folder's git folder, and returns its one, empty commit.
func (r *Repo) createGitDir(ctx context.Context) (base repo.Base, err error) {
	err = errors.Join(
		r.create(),
		privatefs.Dir(filepath.Join(r.common, "objects")),
		privatefs.Dir(filepath.Join(r.common, "refs")),
		privatefs.WriteFile(
			filepath.Join(r.common, "config"),
			[]byte(r.gitConfig("[core]\n\tsharedRepository = 0600\n\tautocrlf = false\n")),
		),
		privatefs.WriteFile(filepath.Join(r.common, "info", "attributes"), []byte(rawAttributes)),
		privatefs.WriteFile(filepath.Join(r.common, "HEAD"), []byte("ref: refs/heads/none\n")),
	)
	if err != nil {
		return base, err
	}
	base.Plain = true
	base.Tree, err = writeObject(ctx, r.user, "tree", "")
	if err != nil {
		return base, err
	}
	base.Commit, err = writeCommit(ctx, r.user, base.Tree, "")
	return base, err
}

// CheckFolder refuses a folder with no repository that is empty or is too large
// to be one project. Its dependency folders do not count.
func CheckFolder(root string, dependencies []string) error {
	var files, bytes int64
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, found fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return nil // git will pass it over too
		case found.IsDir() && (slices.ContainsFunc(dependencies,
			func(dir string) bool { return path.Clean(dir) == name }) || has(filepath.Join(root, name), ".git")):
			return fs.SkipDir
		case found.IsDir() && (slices.Contains(exclude.CheckoutMarks, found.Name()) ||
			name != "." && isForeignCheckout(filepath.Join(root, name))):
			return fs.SkipDir
		case !found.IsDir():
			if info, err := found.Info(); err == nil {
				files, bytes = files+1, bytes+info.Size()
			}
		}
		if files > maxFolderFiles || bytes > maxFolderBytes {
			return fault.New(fault.NotARepository,
				"%s is not in a git repository, and has over 20,000 files or 1 GiB", root).
				Then("cd <your project>")
		}
		return nil
	})
	if err == nil && files == 0 {
		return fault.New(fault.NotARepository, "%s is not in a git repository, and has no file of its own", root).
			Then("landrail run --init-repo GOAL")
	}
	return err
}
