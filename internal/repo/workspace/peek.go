package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/landrail/landrail/internal/base/exclude"
)

// maxPeeked bounds the bytes of changed files that one Peek copies.
const maxPeeked = 1 << 30

// Peek returns the full tree of the work checkout while the implementer is still at work in it, and
// keeps that tree for the run. It changes nothing in the checkout or its records.
//
// The implementer could swap a folder for a symlink at any moment, and git would follow it to the
// user's files. So git gets only copies, which are read through an os.Root.
func (s *Slot) Peek(ctx context.Context) (string, error) {
	live, err := os.OpenRoot(s.work.dir)
	if err != nil {
		return "", err
	}
	defer live.Close()
	peeking := *s
	peeking.work.live = live
	found, err := peeking.scan(ctx, nil, nil)
	if err == nil && len(found.ignored) > 0 {
		if forced := s.ignoredInIndex(ctx, live, found.ignoredFiles()); len(forced) > 0 {
			found, err = peeking.scan(ctx, forced, nil)
		}
	}
	if err != nil {
		return "", err
	}
	modified, err := s.work.git.Fields(ctx, "diff-files", "-z", "--name-only", "--ignore-submodules=all")
	if err != nil {
		return "", err
	}
	var entries []entry
	for _, name := range found.deleted {
		entries = append(entries, entry{Path: name, Mode: modeAbsent})
	}
	modified = slices.DeleteFunc(modified, func(name string) bool {
		_, deleted := found.unseen[name]
		return deleted
	})
	stored, err := s.storeCopies(ctx, live, union(modified, found.added))
	if err != nil {
		return "", err
	}
	visible, err := s.repo.edit(ctx, s.state.Given.Visible, append(entries, stored...))
	if err != nil || visible == s.state.Given.Visible {
		return s.state.Given.Full, err
	}
	return s.keepAside(ctx, visible)
}

// ignoredInIndex lists the ignored files that the implementer has added to git. An index that cannot be read has none.
func (s *Slot) ignoredInIndex(ctx context.Context, live *os.Root, ignored ignoredFiles) (names []string) {
	gitDir, err := os.OpenRoot(s.work.gitDir())
	if err != nil { // a sandbox that cannot mount has moved it into the checkout
		if gitDir, err = live.OpenRoot(".git"); err != nil {
			return nil
		}
	}
	defer gitDir.Close()
	_ = s.repo.inScratch(func(dir string) error {
		if err := copyLive(ctx, gitDir, dir, []string{"index"}); err != nil || !isRegular(filepath.Join(dir, "index")) {
			return err
		}
		in := s.repo.checkout(dir, ".").git.Env("GIT_INDEX_FILE=" + filepath.Join(dir, "index"))
		return in.Each(ctx, func(name string) {
			if ignored.covers(name) {
				names = append(names, strings.Clone(name))
			}
		}, "ls-files", "-z")
	})
	return names
}

// storeCopies puts files of a checkout that is being written into the store.
func (s *Slot) storeCopies(ctx context.Context, live *os.Root, names []string) (entries []entry, err error) {
	if len(names) == 0 {
		return nil, nil
	}
	err = s.repo.inScratch(func(dir string) error {
		copies := s.repo.checkout(dir, "copies")
		if err := errors.Join(os.Mkdir(copies.dir, 0o700), copyLive(ctx, live, copies.dir, names)); err != nil {
			return err
		}
		entries, err = addFiles(ctx, copies.git, names)
		return err
	})
	return entries, err
}

// copyLive copies files and symlinks into the folder dir.
func copyLive(ctx context.Context, live *os.Root, dir string, names []string) error {
	copies, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer copies.Close()
	room := int64(maxPeeked)
	for _, name := range names {
		if err := errors.Join(ctx.Err(), copies.MkdirAll(path.Dir(name), 0o700)); err != nil {
			return err
		}
		var size int64
		target, err := live.Readlink(name)
		if err == nil {
			err = copies.Symlink(target, name)
		} else {
			size, err = copyLiveFile(live, copies, name, room)
		}
		if err != nil {
			return err
		}
		room -= size
	}
	return nil
}

func copyLiveFile(live, copies *os.Root, name string, room int64) (int64, error) {
	from, info, err := openLive(live, name)
	if err != nil {
		return 0, err
	}
	defer from.Close()
	if info.Size() > room {
		return 0, fmt.Errorf("with %s, the changed files exceed %d GiB", name, maxPeeked>>30)
	}
	to, err := copies.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(to, io.LimitReader(from, info.Size()))
	return size, errors.Join(err, to.Close())
}

// openLive opens a regular file, and does not wait if a FIFO has just taken its place.
func openLive(live *os.Root, name string) (*os.File, os.FileInfo, error) {
	file, err := live.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil, errors.Join(fmt.Errorf("%s changed while it was read", name), err, file.Close())
	}
	return file, info, nil
}

// readLive returns the text of a small regular file, or "".
func readLive(live *os.Root, name string) string {
	file, info, err := openLive(live, name)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info.Size() > maxIgnoreFile {
		return ""
	}
	text, _ := io.ReadAll(io.LimitReader(file, maxIgnoreFile)) // what cannot be read says nothing
	return string(text)
}

// ignoreList reads the .gitignore of a folder.
func (w *scan) ignoreList(dir string) (exclude.List, error) {
	if w.live != nil {
		return exclude.Parse(readLive(w.live, path.Join(dir, ".gitignore"))), nil
	}
	return readIgnoreFile(filepath.Join(w.root, dir, ".gitignore"))
}

// isLinkedCheckout reports whether a folder is a worktree or a submodule whose git folder lies elsewhere.
func (w *scan) isLinkedCheckout(dir string) bool {
	if w.live != nil {
		return pointsToBorrowedGit(readLive(w.live, dir+"/.git"))
	}
	return borrowsGitFolder(filepath.Join(w.root, dir))
}

// Find reports whether the tree has a file or a folder at a clean path, and which of the two.
func (l Listing) Find(ctx context.Context, name string) (found, folder bool, err error) {
	if name == "." || !filepath.IsLocal(name) || strings.ContainsRune(name, 0) {
		return name == ".", name == ".", nil
	}
	err = l.repo.store.Env("GIT_LITERAL_PATHSPECS=1").Each(ctx, func(line string) {
		found, folder = true, strings.HasPrefix(line, modeFolder)
	}, "ls-tree", "-z", l.tree, "--", name)
	return found, folder, err
}
