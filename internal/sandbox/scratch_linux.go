package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/base/privatefs"
)

// A scratch is what one sandbox keeps on the host's disk while it runs.
type scratch struct {
	dir     string
	own     *privatefs.Scratch
	folders int
	uppers  []*os.File // locked
}

func newScratch(parent string) (*scratch, error) {
	if !filepath.IsAbs(parent) {
		return nil, unavailable("the scratch folder %q is not an absolute path", parent)
	}
	if err := privatefs.Dir(parent); err != nil {
		return nil, err
	}
	own, err := privatefs.NewScratch(parent, "sandbox-")
	if err != nil {
		return nil, unavailable("%w", err)
	}
	return &scratch{dir: own.Dir, own: own}, nil
}

// folder makes a new empty folder.
func (s *scratch) folder() (string, error) {
	path := s.name()
	return path, os.Mkdir(path, 0o700)
}

// name returns a path that is free.
func (s *scratch) name() string {
	s.folders++
	return filepath.Join(s.dir, strconv.Itoa(s.folders))
}

// holdsUppers reports whether dir's file system can keep an overlay's writes.
func holdsUppers(dir string) bool {
	var info unix.Statfs_t
	return unix.Statfs(dir, &info) != nil ||
		info.Type != unix.OVERLAYFS_SUPER_MAGIC && info.Type != unix.NFS_SUPER_MAGIC
}

// emptyFile returns the path of an empty file.
func (s *scratch) emptyFile() (string, error) {
	path := filepath.Join(s.dir, "empty")
	return path, os.WriteFile(path, nil, 0o600)
}

// layers returns an overlay's upper and work folders. A kept upper is locked,
// because the kernel accepts a second mount of it and then fails the first
// one's writes. Its work folder lies beside it, to be on the same file system.
func (s *scratch) layers(m Mount) (upper, work string, err error) {
	if m.Access == Throwaway {
		if upper, err = s.folder(); err == nil {
			work, err = s.folder()
		}
		return upper, work, err
	}
	if !filepath.IsAbs(m.Upper) {
		return "", "", fmt.Errorf("the upper folder %q is not an absolute path", m.Upper)
	}
	upper = filepath.Clean(m.Upper)
	if err := os.MkdirAll(upper, 0o700); err != nil {
		return "", "", err
	}
	lock, err := os.Open(upper)
	if err != nil {
		return "", "", err
	}
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		lock.Close()
		return "", "", fmt.Errorf("%s is in use by another mount: %w", upper, err)
	}
	s.uppers = append(s.uppers, lock)
	work = workBeside(upper)
	if err := privatefs.RemoveAll(work); err != nil { // left by a run that was killed
		return "", "", err
	}
	return upper, work, os.Mkdir(work, 0o700)
}

func (s *scratch) remove() error {
	release := holdFolders(s.dir)
	defer func() { go release() }()
	err := s.own.Remove()
	for _, lock := range s.uppers {
		// Closing alone would leave it locked while another goroutine's child has yet to exec.
		err = errors.Join(
			err,
			privatefs.RemoveAll(workBeside(lock.Name())),
			unix.Flock(int(lock.Fd()), unix.LOCK_UN),
			lock.Close(),
		)
	}
	return err
}

// holdFolders keeps the first folders below dir open until release. A removed folder's block is freed
// when it is last closed, which can wait for the disk to discard it. The next step need not wait too.
func holdFolders(dir string) (release func()) {
	const enough = 16 // for a sandbox in which little was written
	var held []int
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || len(held) == enough {
			return fs.SkipAll
		}
		if fd, err := unix.Open(name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0); err == nil {
			held = append(held, fd)
		}
		return nil
	})
	return func() {
		for _, fd := range held {
			unix.Close(fd)
		}
	}
}

func workBeside(upper string) string { return upper + ".overlay-work" }
