package workspace

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A readWatch turns inotify's events for a checkout into Reads.
type readWatch struct {
	fd      int
	folders map[int32]string // by watch descriptor
	reads   Reads

	probedFile, probedFolder bool
	blind                    bool // something was read that the events do not name
}

// WatchReads records what sandboxes open in the clean checkout, until stop is called.
func (s *Slot) WatchReads() (stop func() Reads) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return func() Reads { return Reads{} }
	}
	events := os.NewFile(uintptr(fd), "inotify")
	w := &readWatch{
		fd:      fd,
		folders: map[int32]string{},
		reads:   Reads{Files: map[string]bool{}, Folders: map[string]bool{}},
	}
	w.blind = w.watchAll(s.clean) != nil
	done := make(chan struct{})
	buffer := make([]byte, 64<<10)
	go func() {
		defer close(done)
		for {
			n, err := events.Read(buffer)
			if err != nil {
				w.blind = w.blind || !errors.Is(err, os.ErrDeadlineExceeded)
				return
			}
			w.record(buffer[:n])
		}
	}()
	return func() Reads {
		defer events.Close()
		_ = events.SetReadDeadline(time.Now()) // the file is open and can be polled
		<-done
		for n, _ := unix.Read(fd, buffer); n > 0; n, _ = unix.Read(fd, buffer) {
			w.record(buffer[:n])
		}
		if w.blind || !w.probedFile || !w.probedFolder {
			return Reads{}
		}
		w.reads.Known = true
		return w.reads
	}
}

// watchAll lists the folders before it watches any, or it would see its own listing.
func (w *readWatch) watchAll(c checkout) error {
	places := map[string]string{".git": c.gitDir(), ".git/objects": filepath.Join(c.gitDir(), "objects")}
	err := fs.WalkDir(os.DirFS(c.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != ".git" {
			places[name], w.reads.Folders[name] = filepath.Join(c.dir, name), false
		}
		return err
	})
	if err != nil {
		return err
	}
	for name, place := range places {
		id, err := unix.InotifyAddWatch(w.fd, place, unix.IN_OPEN|unix.IN_ACCESS|unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW)
		if err != nil {
			return err
		}
		w.folders[int32(id)] = name
	}
	return nil
}

func (w *readWatch) record(events []byte) {
	for len(events) >= unix.SizeofInotifyEvent {
		id, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
		end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
		name := path.Join(w.folders[id], strings.TrimRight(string(events[unix.SizeofInotifyEvent:end]), "\x00"))
		events = events[end:]
		isFolder := mask&unix.IN_ISDIR != 0
		switch {
		case mask&unix.IN_Q_OVERFLOW != 0, name == ".git/index", strings.HasPrefix(name, ".git/objects"):
			w.blind = true
		case isFolder && mask&unix.IN_ACCESS == 0: // opened, as a mount is, but not listed
		case name == ".git":
			w.probedFolder = true
		case name == ".git/HEAD":
			w.probedFile = true
		case strings.HasPrefix(name, ".git/"):
		case isFolder:
			w.reads.Folders[name] = true
		default:
			w.reads.Files[name] = true
		}
	}
}

// WatchOpens records which of these files of the clean checkout are opened, until stop returns them.
// It reports none where the system cannot tell.
func (s *Slot) WatchOpens(names []string) (stop func() []string) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return func() []string { return nil }
	}
	watched := map[int32][]string{} // a symlink shares the watch of its target
	for _, name := range names {
		// With one event to a file, the kernel's queue can hold them until the end.
		id, err := unix.InotifyAddWatch(fd, filepath.Join(s.clean.dir, name), unix.IN_OPEN|unix.IN_ONESHOT)
		if err == nil {
			watched[int32(id)] = append(watched[int32(id)], name)
		}
	}
	return func() (opened []string) {
		defer unix.Close(fd)
		buffer := make([]byte, 64<<10)
		for n, _ := unix.Read(fd, buffer); n > 0; n, _ = unix.Read(fd, buffer) {
			for events := buffer[:n]; len(events) >= unix.SizeofInotifyEvent; {
				if binary.NativeEndian.Uint32(events[4:])&unix.IN_OPEN != 0 {
					opened = append(opened, watched[int32(binary.NativeEndian.Uint32(events))]...)
				}
				events = events[unix.SizeofInotifyEvent+int(binary.NativeEndian.Uint32(events[12:])):]
			}
		}
		return opened
	}
}
