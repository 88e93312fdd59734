package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/repo/git"
)

// gitDir is the repository that the person's git finds in the copy. No agent has written any of it.
// Each base has its own, so that a stash or a commit of the person's is never removed.
func (c PersonalCopy) gitDir(base string) string { return filepath.Join(c.dir, "git-"+base) }

// offerGit makes git work in the copy: HEAD is the base, and tree's change is not staged yet.
// Its attributes outrank the candidate's, which could choose among the person's own filters and diff programs.
// moved says that the files were just brought to tree.
func (s *Slot) offerGit(ctx context.Context, c PersonalCopy, tree string, moved bool) error {
	base := s.survey.Base.Visible
	dir := c.gitDir(base)
	fresh := !has(dir, "index")
	if fresh {
		if err := s.fillGitDir(ctx, dir, base); err != nil {
			return err
		}
		err := writeFiles(dir, map[string]string{
			"config":                  readRegular(dir, "config") + git.InertConfig(),
			"objects/info/alternates": s.baseObjects() + "\n",
		})
		if err != nil {
			return err
		}
	} else if _, err := s.packBase(ctx); err != nil { // gc may have removed the base's objects
		return err
	}
	pointer := filepath.Join(c.Files(), ".git")
	if !isFolder(pointer) { // or else the person has made a repository of their own
		err := errors.Join(os.RemoveAll(pointer), createFile(pointer, 0o600, strings.NewReader("gitdir: "+dir+"\n")))
		if err != nil {
			return err
		}
	}
	if !fresh && !moved {
		return nil
	}
	in := git.Private(s.repo.host, dir).In(c.Files()).
		Env("GIT_WORK_TREE="+c.Files(), "GIT_LITERAL_PATHSPECS=1").Config("core.bare=false")
	if err := in.Run(ctx, "read-tree", "HEAD"); err != nil {
		return err
	}
	var added []string
	err := eachDifference(ctx, s.repo.store, func(d difference) {
		if d.status == "A" && d.Mode != modeGitlink && has(c.Files(), d.Path) {
			added = append(added, d.Path)
		}
	}, "diff-tree", "-r", "--raw", "-z", "--no-renames", base, tree)
	if err != nil || len(added) == 0 {
		return err
	}
	return in.Stdin(git.Terminated(added, "\x00")).
		Run(ctx, "add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul")
}
