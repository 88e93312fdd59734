package limit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	cgroupMount = "/sys/fs/cgroup"
	// groupName holds our process id and a count.
	groupName = "landrail-sandbox-%d-%d"
	// lowWeight is a third of the usual share of processors and disks, as the sandbox's niceness gives.
	lowWeight = "33"
)

var groupsMade atomic.Int64

// A cgroup is a version 2 control group that we made for one sandbox. No other group is ever changed.
type cgroup struct {
	dir    string
	limits Limits
}

// ownCgroup returns the path of our own group, or "".
func ownCgroup() string {
	text, _ := os.ReadFile("/proc/self/cgroup") // the kernel may have none
	for line := range strings.Lines(string(text)) {
		if path, is := strings.CutPrefix(line, "0::"); is {
			return strings.TrimSpace(path)
		}
	}
	return ""
}

// delegatedParent returns the folder in which we may make groups, or "". A group that has processes
// cannot limit groups below it, so ours go beside our own. That must not lift a limit that our own has.
func delegatedParent(mount, own string) string {
	if !filepath.IsLocal(strings.TrimPrefix(own, "/")) {
		return ""
	}
	dir := filepath.Join(mount, own)
	parent := filepath.Dir(dir)
	controllers := strings.Fields(readControl(parent + "/cgroup.subtree_control"))
	if !slices.Contains(controllers, "memory") || !slices.Contains(controllers, "pids") || !delegated(parent) {
		return ""
	}
	for _, file := range []string{"memory.max", "memory.high", "memory.swap.max", "cpu.max", "cpuset.cpus", "io.max"} {
		if value := readControl(dir + "/" + file); value != "" && !strings.HasPrefix(value, "max") {
			return ""
		}
	}
	// systemd gives every unit a limit on tasks, which is generous unless someone chose it.
	if tasks, limited := readLimit(dir + "/pids.max"); limited && tasks < defaultProcesses {
		return ""
	}
	return parent
}

// delegated reports whether a group was handed to the user. Root owns them all, and so needs systemd's mark.
func delegated(dir string) bool {
	if os.Geteuid() != 0 {
		var stat unix.Stat_t
		return unix.Stat(dir, &stat) == nil && int(stat.Uid) == os.Geteuid()
	}
	mark := make([]byte, 1)
	n, err := unix.Getxattr(dir, "user.delegate", mark)
	return err == nil && n == 1 && mark[0] == '1'
}

// newCgroup returns nil if there is no parent or the system refuses, which leaves the limits to the watcher.
func newCgroup(parent string, limits Limits) *cgroup {
	if parent == "" {
		return nil
	}
	removeAbandoned(parent)
	group := &cgroup{dir: filepath.Join(parent, fmt.Sprintf(groupName, os.Getpid(), groupsMade.Add(1))), limits: limits}
	if os.Mkdir(group.dir, 0o755) != nil {
		return nil
	}
	if group.setLimits() != nil {
		group.remove()
		return nil
	}
	return group
}

func (c *cgroup) setLimits() error {
	const mostTasks = 1 << 22 // the kernel takes no more
	for _, file := range []string{"cpu.weight", "io.weight"} {
		_ = writeControl(c.dir+"/"+file, lowWeight) // these controllers are often not delegated
	}
	return errors.Join(
		writeControl(c.dir+"/memory.max", strconv.FormatInt(c.limits.Memory, 10)),
		writeControl(c.dir+"/pids.max", strconv.Itoa(min(c.limits.threads(), mostTasks))), // it counts threads
	)
}

// removeAbandoned removes the groups of a landrail that was killed. The kernel removes only an empty one.
func removeAbandoned(parent string) {
	for _, name := range namesIn(parent) {
		var pid, count int
		_, _ = fmt.Sscanf(name, groupName, &pid, &count)
		if pid > 0 && name == fmt.Sprintf(groupName, pid, count) && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			_ = syscall.Rmdir(filepath.Join(parent, name))
		}
	}
}

// add moves a process in. One that cannot be moved is still watched.
func (c *cgroup) add(pid int) { _ = writeControl(c.dir+"/cgroup.procs", strconv.Itoa(pid)) }

// remove leaves a group that is still busy to removeAbandoned.
func (c *cgroup) remove() { _ = syscall.Rmdir(c.dir) }

// refused returns the fault for a limit that the kernel has enforced, or nil.
func (c *cgroup) refused() error {
	// A kill alone may be for the whole machine's want of memory, and "oom" alone may have passed.
	if memory := readControl(c.dir + "/memory.events"); happened(memory, "oom") && happened(memory, "oom_kill") {
		return c.limits.tooMuchMemory()
	}
	if happened(readControl(c.dir+"/pids.events"), "max") {
		return c.limits.tooManyThreads()
	}
	return nil
}

func happened(events, name string) bool {
	for line := range strings.Lines(events) {
		if count, is := strings.CutPrefix(strings.TrimSpace(line), name+" "); is {
			return count != "0"
		}
	}
	return false
}

// readControl returns "" for a file that the kernel does not offer.
func readControl(path string) string {
	text, _ := os.ReadFile(path)
	return strings.TrimSpace(string(text))
}

func readLimit(path string) (limit int64, limited bool) {
	limit, err := strconv.ParseInt(readControl(path), 10, 64)
	return limit, err == nil
}

// writeControl writes one of the kernel's files, and never creates one.
func writeControl(path, value string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(value)
	return errors.Join(err, file.Close())
}
