package suspended

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// A holder is a process that was found stopped with a lock. Its handle is a pidfd that was opened before
// the lock was seen, so no signal can reach another process that gets its id.
type holder struct {
	process *os.Process
	dir     string        // in /proc
	files   []os.FileInfo // the files that are waited for
	fds     []string      // its descriptors of those files
}

// stoppedHolders asks each stopped process for its locks, since /proc/locks names no holder for
// SQLite's locks, and the wrong one for a lock that was inherited.
func stoppedHolders(paths []string) (found []*holder) {
	if runtime.GOOS != "linux" {
		return nil
	}
	var files []os.FileInfo
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			files = append(files, info)
		}
	}
	entries, _ := os.ReadDir("/proc") // without it, no holder is known
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		h := &holder{dir: filepath.Join("/proc", entry.Name()), files: files}
		if err != nil || !h.stopped() || !h.isOwn() {
			continue
		}
		if h.process, err = os.FindProcess(pid); err != nil {
			continue
		}
		descriptors, _ := os.ReadDir(filepath.Join(h.dir, "fd")) // it may have ended
		for _, fd := range descriptors {
			if h.isWanted(fd.Name()) {
				h.fds = append(h.fds, fd.Name())
			}
		}
		if h.holds() {
			found = append(found, h)
		} else {
			h.close()
		}
	}
	return found
}

func (h *holder) isOwn() bool {
	info, err := os.Stat(h.dir)
	if err != nil {
		return false
	}
	stat, known := info.Sys().(*syscall.Stat_t)
	return known && int(stat.Uid) == os.Geteuid()
}

// isLandrail reports whether it runs this program, or another version under the same name.
func (h *holder) isLandrail() bool {
	name := func(dir string) string {
		target, _ := os.Readlink(filepath.Join(dir, "exe")) // what cannot be read matches nothing
		return filepath.Base(strings.TrimSuffix(target, " (deleted)"))
	}
	return name(h.dir) != "." && name(h.dir) == name("/proc/self")
}

func (h *holder) isWanted(fd string) bool {
	info, err := os.Stat(filepath.Join(h.dir, "fd", fd))
	return err == nil && slices.ContainsFunc(h.files, func(file os.FileInfo) bool { return os.SameFile(file, info) })
}

// holds reports whether it has a lock that can block. SQLite's read locks block no one.
func (h *holder) holds() bool {
	return slices.ContainsFunc(h.fds, func(fd string) bool {
		text, _ := os.ReadFile(filepath.Join(h.dir, "fdinfo", fd)) // a closed file has no lock
		for line := range strings.Lines(string(text)) {
			if strings.HasPrefix(line, "lock:") &&
				(strings.Contains(line, "FLOCK") || strings.Contains(line, "WRITE")) {
				return h.isWanted(fd) // the number may be another file's by now
			}
		}
		return false
	})
}

// The fields of /proc/PID/stat, counted from the one after the program's name.
const (
	stateField      = 0
	groupField      = 2
	foregroundField = 5
)

func (h *holder) stat(field int) string {
	data, _ := os.ReadFile(filepath.Join(h.dir, "stat")) // a process that has ended has no fields
	text := string(data)
	if fields := strings.Fields(text[strings.LastIndexByte(text, ')')+1:]); field < len(fields) {
		return fields[field]
	}
	return ""
}

// stopped is false for a process that a debugger holds.
func (h *holder) stopped() bool { return h.stat(stateField) == "T" }

func (h *holder) running() bool { return slices.Contains([]string{"R", "S", "D"}, h.stat(stateField)) }

func (h *holder) inForeground() bool { return h.stat(groupField) == h.stat(foregroundField) }

func (h *holder) signal(signal syscall.Signal) { _ = h.process.Signal(signal) } // fails once it has ended

func (h *holder) close() { _ = h.process.Release() } // it only closes the handle
