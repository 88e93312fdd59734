package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
)

// This file reads the git folder that the implementer wrote. Git never runs in
// it: we parse its refs ourselves, and link its objects and index into a git
// folder with our own configuration. Whatever is damaged counts as absent.

const (
	// maxGitFile bounds a file of refs or a reflog.
	maxGitFile = 8 << 20

	branchPrefix = "refs/heads/"
	stashRef     = "refs/stash"
	stashLog     = "logs/" + stashRef
)

// agentRefs is what the implementer's git folder points at.
type agentRefs struct {
	Head  string            // a ref's name, or a commit; "" if it cannot be read
	Refs  map[string]string // the branches and tags
	Stash []stashEntry      // oldest first

	left      []string          // the commits at which a detached HEAD was left
	worktrees map[string]string // the HEAD of each other worktree, by its name
}

// A stashEntry is a line of the stash's reflog.
type stashEntry struct{ ID, Line string }

func (e stashEntry) message() string {
	_, message, _ := strings.Cut(e.Line, "\t")
	return message
}

// commit resolves the content of a HEAD file. It returns "" for a branch with no commit.
func (a agentRefs) commit(head string) string {
	if objectID().MatchString(head) {
		return head
	}
	return a.Refs[head]
}

// readRegular returns "" for anything but a small regular file that no symlink leads to.
func readRegular(dir, name string) string {
	info, err := os.Lstat(filepath.Join(dir, name))
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxGitFile || !realParents(dir, name) {
		return ""
	}
	data, _ := os.ReadFile(filepath.Join(dir, name)) // unreadable is damaged
	return string(data)
}

// regularFiles lists the regular files below a folder of dir, by their paths from dir.
func regularFiles(dir, folder string) (names []string) {
	_ = filepath.WalkDir(
		filepath.Join(dir, folder),
		func(file string, found fs.DirEntry, err error) error { // it returns no error of its own
			if err == nil && found.Type().IsRegular() {
				names = append(names, file[len(dir)+1:])
			}
			return nil
		},
	)
	return names
}

func readHead(dir, name string) string {
	head := strings.TrimSpace(strings.TrimPrefix(readRegular(dir, name), "ref:"))
	if objectID().MatchString(head) || isCarriedRef(head) {
		return head
	}
	return ""
}

// isCarriedRef accepts the branches and tags that can be written to a packed-refs file.
func isCarriedRef(name string) bool {
	return (strings.HasPrefix(name, branchPrefix) || strings.HasPrefix(name, "refs/tags/")) &&
		path.Clean(name) == name &&
		!strings.HasSuffix(name, ".lock") &&
		!strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' })
}

// parseRefs reads packed-refs, or other lines of an id and a name.
func parseRefs(text string, into map[string]string) {
	for line := range strings.Lines(text) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if objectID().MatchString(id) && (isCarriedRef(name) || name == stashRef) {
			into[name] = id
		}
	}
}

func readAgentRefs(dir string) agentRefs {
	a := agentRefs{Head: readHead(dir, "HEAD"), Refs: map[string]string{}, worktrees: map[string]string{}}
	parseRefs(readRegular(dir, "packed-refs"), a.Refs)
	for _, name := range regularFiles(dir, "refs") {
		parseRefs(strings.TrimSpace(readRegular(dir, name))+" "+name, a.Refs)
	}
	for line := range strings.Lines(readRegular(dir, stashLog)) {
		if fields := strings.Fields(line); len(fields) > 1 && objectID().MatchString(fields[1]) {
			a.Stash = append(a.Stash, stashEntry{ID: fields[1], Line: strings.TrimSuffix(line, "\n")})
		}
	}
	if top := a.Refs[stashRef]; top != "" && len(a.Stash) == 0 {
		a.Stash = []stashEntry{
			{ID: top, Line: strings.Repeat("0", len(top)) + " " + top + " " + identity + " 1 +0000\tstash"},
		}
	}
	delete(a.Refs, stashRef)
	for line := range strings.Lines(readRegular(dir, "logs/HEAD")) {
		_, from, _ := strings.Cut(line, "\tcheckout: moving from ")
		if id, _, _ := strings.Cut(from, " "); objectID().MatchString(id) && !slices.Contains(a.left, id) {
			a.left = append(a.left, id)
		}
	}
	for _, name := range regularFiles(dir, "worktrees") {
		if parts := strings.Split(name, "/"); len(parts) == 3 && parts[2] == "HEAD" {
			a.worktrees[parts[1]] = readHead(dir, name)
		}
	}
	return a
}

// borrowsGitFolder reports whether dir is a linked worktree or a submodule, and so no new project.
func borrowsGitFolder(dir string) bool { return pointsToBorrowedGit(readRegular(dir, ".git")) }

func pointsToBorrowedGit(pointer string) bool {
	return strings.Contains(pointer, ".git/worktrees/") || strings.Contains(pointer, ".git/modules/")
}

// withAgentObjects calls use with a git folder of ours that has the implementer's objects and index, and no refs.
func (s *Slot) withAgentObjects(use func(in git.Runner, objects string) error) error {
	from := s.work.gitDir()
	return s.repo.inScratch(func(dir string) error {
		names := slices.DeleteFunc(regularFiles(from, "objects"), func(name string) bool {
			if path.Dir(name) == "objects/pack" {
				return path.Ext(name) != ".pack" && path.Ext(name) != ".idx"
			}
			return !objectID().MatchString(strings.Replace(strings.TrimPrefix(name, "objects/"), "/", "", 1))
		})
		entries, _ := os.ReadDir(from) // unreadable is damaged
		for _, e := range entries {
			if e.Type().IsRegular() && (e.Name() == "index" || strings.HasPrefix(e.Name(), "sharedindex.")) {
				names = append(names, e.Name())
			}
		}
		err := errors.Join(
			os.Mkdir(filepath.Join(dir, "refs"), 0o700),
			os.MkdirAll(filepath.Join(dir, "objects", "pack"), 0o700),
			writeFiles(
				dir,
				map[string]string{"HEAD": "ref: refs/heads/none\n", "config": s.repo.gitConfig(storeSettings)},
			),
		)
		for _, name := range names {
			if err != nil {
				break
			}
			if err = os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o700); err == nil {
				err = os.Link(filepath.Join(from, name), filepath.Join(dir, name))
			}
			if errors.Is(err, fs.ErrPermission) {
				err = nil
			}
		}
		if err != nil {
			return err
		}
		in := git.Private(s.repo.host, dir).Env("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + git.Quote(s.baseObjects()))
		return use(in, filepath.Join(dir, "objects"))
	})
}

// damaged reports whether git failed because of what it was given to read, and not for a reason of the machine's.
func damaged(ctx context.Context, err error) bool {
	return proc.ExitCode(err) > 0 && ctx.Err() == nil && !errors.Is(err, syscall.ENOSPC)
}

// addedToGit lists the ignored paths that the implementer has in its index or,
// if that is damaged, in its last commit. A nested repository is listed as its folder.
func (s *Slot) addedToGit(ctx context.Context, ignored ignoredFiles) (names []string, err error) {
	dir := s.work.gitDir()
	theirs, missing := os.Lstat(filepath.Join(dir, "index"))
	if s.state.Start == "" || missing == nil && theirs.ModTime().Equal(s.state.IndexTime) {
		return nil, nil
	}
	visit := func(name string) {
		if ignored.covers(name) {
			names = append(names, name)
		}
	}
	err = s.withAgentObjects(func(in git.Runner, _ string) error {
		if missing == nil && theirs.Mode().IsRegular() {
			if err := in.Each(ctx, visit, "ls-files", "-z"); !damaged(ctx, err) {
				return err
			}
		}
		refs := readAgentRefs(dir)
		if head := refs.commit(refs.Head); head != "" {
			if err := in.Each(ctx, visit, "ls-tree", "-r", "-z", "--name-only", head); !damaged(ctx, err) {
				return err
			}
		}
		return nil
	})
	return names, err
}

// recoverGitDir takes the git folder back from the checkout. A sandbox that
// cannot mount moves it there for a call, and leaves it there if it is killed.
func (s *Slot) recoverGitDir() error {
	if lent := filepath.Join(s.work.dir, ".git"); !has(s.work.gitDir(), "") && isFolder(lent) {
		return os.Rename(lent, s.work.gitDir())
	}
	return nil
}
