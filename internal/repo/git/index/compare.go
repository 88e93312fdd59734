package index

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// A Comparison says how a checkout differs from its index.
type Comparison struct {
	// Changed has, sorted by path, each entry whose file is gone, is out of reach or may have been written.
	Changed []Entry
	// Folders has every folder of the index but the top one. It is true for a folder in which, at
	// every depth, there are just the index's files, unchanged, and no submodule.
	Folders map[string]bool
}

// A comparer is one pass over a checkout. It follows no symlink and changes nothing.
type comparer struct {
	*Index
	listing bool // whether to look for files that the index lacks
	// suspects, if not nil, limits the pass to the files of these folders, and of those younger than the index.
	suspects map[string]bool
	workers  errgroup.Group

	mutex     sync.Mutex
	changed   []Entry
	disturbed map[string]bool // by prefix, for every folder
}

// Changed returns the entries whose files in dir are gone or may have been written.
func (x *Index) Changed(ctx context.Context, dir string) ([]Entry, error) {
	c := &comparer{Index: x}
	err := c.run(ctx, dir)
	return c.changed, err
}

// Displaced is Changed for a checkout whose files are known not to have been written in place since the
// index was. It looks only in the folders in which a name came or went, and in those of the removed paths.
func (x *Index) Displaced(ctx context.Context, dir string, removed []string) ([]Entry, error) {
	c := &comparer{Index: x, suspects: map[string]bool{}}
	for _, path := range removed { // a clock that was set back would hide these
		c.suspects[path[:strings.LastIndexByte(path, '/')+1]] = true
	}
	err := c.run(ctx, dir)
	return c.changed, err
}

// Compare is Changed, and also finds the folders that need no closer look.
//
// Like git, it goes by each file's change time, which a write by any of the file's names renews and no
// program can set back. Events of the folders would not tell of a write through a passing hard link.
func (x *Index) Compare(ctx context.Context, dir string) (Comparison, error) {
	c := &comparer{Index: x, listing: true}
	if err := c.run(ctx, dir); err != nil {
		return Comparison{}, err
	}
	folders := make(map[string]bool, len(c.disturbed))
	for prefix := range c.disturbed {
		if prefix != "" {
			folders[prefix[:len(prefix)-1]] = true
		}
	}
	for prefix, disturbed := range c.disturbed {
		for i := 0; disturbed && i < len(prefix); i++ {
			if prefix[i] == '/' {
				folders[prefix[:i]] = false
			}
		}
	}
	return Comparison{Changed: c.changed, Folders: folders}, nil
}

func (c *comparer) run(ctx context.Context, dir string) error {
	c.disturbed = map[string]bool{}
	c.workers.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	c.visit(ctx, openFolder(unix.AT_FDCWD, dir), c.top())
	_ = c.workers.Wait() // a visit has no error: what it cannot read counts as changed
	slices.SortFunc(c.changed, comparePaths)
	return ctx.Err()
}

// unreachable stands for a folder that could not be opened. Every call on it fails.
const unreachable = -1

func openFolder(parent int, name string) int {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return unreachable
	}
	return fd
}

// visit compares an open folder and those below it, and closes it.
func (c *comparer) visit(ctx context.Context, fd int, f folder) {
	if fd != unreachable {
		defer unix.Close(fd)
	}
	if ctx.Err() != nil {
		return
	}
	var changed []Entry
	trusted := c.suspects != nil && !c.suspects[f.prefix] && c.olderThanIndex(fd)
	var names []string
	submodules := false
	for next := range f.children() {
		if c.listing {
			names = append(names, next.name)
		}
		if !next.isFolder() {
			submodules = submodules || next.file.IsSubmodule()
			if !trusted && !c.unchanged(fd, next.name, next.file) {
				changed = append(changed, next.file)
			}
			continue
		}
		below := openFolder(fd, next.name)
		descend := func() error {
			c.visit(ctx, below, next.subfolder)
			return nil
		}
		if !c.workers.TryGo(descend) {
			_ = descend()
		}
	}
	disturbed := len(changed) > 0 || submodules || c.listing && !holdsOnly(fd, names)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.changed, c.disturbed[f.prefix] = append(c.changed, changed...), disturbed
}

func (c *comparer) olderThanIndex(fd int) bool {
	var stat unix.Stat_t
	return unix.Fstat(fd, &stat) == nil && time.Unix(stat.Ctim.Unix()).Before(c.written)
}

// holdsOnly reports whether a folder has exactly these names, and its owner has full access to it.
func holdsOnly(fd int, names []string) bool {
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&0o700 != 0o700 {
		return false
	}
	var buffer [8 << 10]byte
	found := make([]string, 0, len(names))
	for len(found) <= len(names) {
		n, err := unix.ReadDirent(fd, buffer[:])
		if err != nil {
			return false
		} else if n == 0 {
			break
		}
		_, _, found = unix.ParseDirent(buffer[:n], -1, found)
	}
	// Counting is not enough, since some file systems find a file by another spelling of its name.
	slices.Sort(found)
	slices.Sort(names)
	return slices.Equal(found, names)
}

// unchanged reports whether a file of an open folder is certainly as its entry says.
func (c *comparer) unchanged(fd int, name string, e Entry) bool {
	var stat unix.Stat_t
	if unix.Fstatat(fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return false
	}
	if e.IsSubmodule() {
		return stat.Mode&unix.S_IFMT == unix.S_IFDIR
	}
	if !e.describes(&stat) {
		return false
	}
	// A second write within one tick of the clock leaves the times as they were.
	return time.Unix(stat.Ctim.Unix()).Before(c.written) || c.sameContent(fd, name, e, stat.Size)
}

func (e Entry) describes(stat *unix.Stat_t) bool {
	sameTime := func(at int, t unix.Timespec) bool {
		return number(e.record, at) == uint32(t.Sec) && number(e.record, at+4) == uint32(t.Nsec)
	}
	return uint32(stat.Mode&unix.S_IFMT) == e.mode()&unix.S_IFMT && //nolint:unconvert // macOS has 16 bits
		(e.mode() == modeSymlink || (stat.Mode&0o100 != 0) == (e.mode() == modeExecutable)) &&
		sameTime(atChanged, stat.Ctim) && sameTime(atModified, stat.Mtim) &&
		number(e.record, atInode) == uint32(stat.Ino) && number(e.record, atSize) == uint32(stat.Size)
}

func (c *comparer) sameContent(fd int, name string, e Entry, size int64) bool {
	sum := c.newHash()
	fmt.Fprintf(sum, "blob %d\x00", size)
	if e.mode() == modeSymlink {
		target := make([]byte, size+1)
		n, err := unix.Readlinkat(fd, name, target)
		if err != nil {
			return false
		}
		sum.Write(target[:n])
	} else {
		opened, err := unix.Openat(fd, name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		if err != nil {
			return false
		}
		file := os.NewFile(uintptr(opened), name)
		defer file.Close()
		if _, err := io.Copy(sum, file); err != nil {
			return false
		}
	}
	return string(sum.Sum(nil)) == e.rawID()
}
