package limit

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// A tree is the descendants of a root. macOS gives orphans to launchd, so one that left its
// process group and lost its parent before it was first seen is not in the tree.
type tree struct {
	root    int
	members map[int]int64 // when each started, since the system reuses ids
}

// started lowers the priority from outside, since Seatbelt may not let the keeper do it.
func started(root int) {
	if now, err := unix.Getpriority(unix.PRIO_PROCESS, root); err == nil {
		_ = unix.Setpriority(unix.PRIO_PROCESS, root, now+launcher.Niceness) // it may have ended
	}
}

func newTree(root int, _ Limits) *tree { return &tree{root: root} }

func (*tree) close() {}

// refused is nil, since the kernel enforces nothing here.
func (*tree) refused() error { return nil }

func (t *tree) measure() usage {
	t.refresh()
	used := usage{processes: len(t.members)}
	for pid := range t.members {
		used.memory += footprint(pid)
	}
	return used
}

func (t *tree) kill() {
	t.refresh()
	for pid := range t.members {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended
	}
}

func (t *tree) refresh() {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // the next look may do better
	if len(all) == 0 {
		return
	}
	var queue []*unix.KinfoProc
	followers := map[int32][]*unix.KinfoProc{} // by parent, and by the leader of their group
	for i := range all {
		p := &all[i]
		since, known := t.members[int(p.Proc.P_pid)]
		if int(p.Eproc.Ppid) == t.root || known && since == p.Proc.P_starttime.Nano() {
			queue = append(queue, p)
		}
		followers[p.Eproc.Ppid] = append(followers[p.Eproc.Ppid], p)
		followers[p.Eproc.Pgid] = append(followers[p.Eproc.Pgid], p)
	}
	t.members = map[int]int64{}
	for ; len(queue) > 0; queue = queue[1:] {
		p := queue[0].Proc
		t.members[int(p.P_pid)] = p.P_starttime.Nano()
		queue = append(queue, followers[p.P_pid]...)
		delete(followers, p.P_pid)
	}
}

// footprint is the memory that Activity Monitor shows for a process, or 0 if it has ended.
func footprint(pid int) int64 {
	const resourceUsage, firstVersion = 9, 0 // PROC_INFO_CALL_PIDRUSAGE and RUSAGE_INFO_V0
	var info struct {
		_         [16]byte
		_         [7]uint64
		footprint uint64
		_         [2]uint64
	}
	_, _, errno := syscall.Syscall6(
		syscall.SYS_PROC_INFO, resourceUsage, uintptr(pid), firstVersion, 0, uintptr(unsafe.Pointer(&info)), 0)
	if errno != 0 {
		return 0
	}
	return int64(info.footprint)
}

func machineMemory() int64 {
	total, _ := unix.SysctlUint64("hw.memsize") // 0 means unknown
	return int64(total)
}
