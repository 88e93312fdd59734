package limit

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/landrail/landrail/internal/sandbox/launcher"
)

const (
	// strangerLife is how long a process id is taken to be still a stranger's, since the system reuses ids.
	strangerLife = 5 * time.Second
	// sessionGrace is how long a sandbox runs before its sessions get a lower priority too.
	sessionGrace = time.Second
)

// A process is what /proc/PID/stat says.
type process struct {
	pid, parent, session, threads int
	dir                           string // in a /proc
	zombie                        bool
	started                       int64
}

// A tree is the descendants of a root that adopts orphans, so detaching does not take a process out of it.
type tree struct {
	root    process
	limits  Limits
	began   time.Time
	members map[int]process
	// strangers are the machine's other processes, which are not read at every look.
	strangers  map[int]bool
	forgotAt   time.Time
	lowered    map[int]bool // by session
	lowerAgain bool         // the kernel put off a session's change
	glanced    map[int]bool // sessions, by their id in the sandbox
	group      *cgroup      // nil without one
}

func started(int) {} // the launcher and the keeper lower their own priority

func newTree(root int, limits Limits) *tree {
	t := &tree{limits: limits, began: time.Now(), lowered: map[int]bool{}, glanced: map[int]bool{}}
	var alive bool
	if t.root, alive = readProcess(root); !alive {
		return t
	}
	t.group = newCgroup(delegatedParent(cgroupMount, ownCgroup()), limits)
	if t.group != nil {
		t.joinGroup()
	}
	return t
}

// joinGroup moves the processes in. A move can take milliseconds, so it is not done at the launch.
// Whatever is born to a process that has moved is in the group already.
func (t *tree) joinGroup() {
	const rounds = 4
	t.group.add(t.root.pid)
	moved := map[int]bool{}
	for range rounds {
		before := len(moved)
		t.refresh()
		for pid := range t.members {
			if !moved[pid] {
				t.group.add(pid)
				moved[pid] = true
			}
		}
		if len(moved) == before {
			return
		}
	}
}

func (t *tree) close() {
	if t.group != nil {
		t.group.remove()
	}
}

// refused returns the fault for a limit that the kernel has enforced, or nil.
func (t *tree) refused() error {
	if t.group == nil {
		return nil
	}
	return t.group.refused()
}

// measure is exact about memory only when that may be over the limit. Otherwise it may count too much.
func (t *tree) measure() usage {
	if used, within := t.glance(); within {
		return used
	}
	t.refresh()
	used := count(t.members)
	if t.limits.passedBy(used) == nil {
		used.memory = memoryOf(t.members, t.limits.Memory)
	}
	if time.Since(t.began) > sessionGrace {
		t.lowerSessions()
	}
	return used
}

func count(members map[int]process) usage {
	used := usage{processes: len(members)}
	for _, p := range members {
		used.threads += p.threads
	}
	return used
}

func (t *tree) kill() {
	t.refresh()
	for pid := range t.members {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended
	}
}

// refresh finds the members. It reads only them, and the processes that are new on the machine.
func (t *tree) refresh() {
	if now, alive := readProcess(t.root.pid); !alive || now.started != t.root.started {
		t.members = nil // the root's id may go to a stranger, whose children are not ours to kill
		return
	}
	if time.Since(t.forgotAt) > strangerLife {
		t.strangers, t.forgotAt = nil, time.Now()
	}
	members, strangers := map[int]process{}, map[int]bool{0: true}
	newcomers := map[int][]process{} // by parent
	for _, name := range namesIn("/proc") {
		pid, err := strconv.Atoi(name)
		if err != nil || pid == t.root.pid {
			continue
		}
		if t.strangers[pid] {
			strangers[pid] = true
			continue
		}
		p, alive := readProcess(pid)
		if known, is := t.members[pid]; alive && is && known.started == p.started {
			members[pid] = p
		} else if alive {
			newcomers[p.parent] = append(newcomers[p.parent], p)
		}
	}
	// A newcomer whose parent has just ended stays undecided until the next look.
	var descend func(parent int, add func(process))
	descend = func(parent int, add func(process)) {
		children := newcomers[parent]
		delete(newcomers, parent)
		for _, child := range children {
			add(child)
			descend(child.pid, add)
		}
	}
	for parent := range newcomers {
		if _, is := members[parent]; is || parent == t.root.pid {
			descend(parent, func(p process) { members[p.pid] = p })
		} else if strangers[parent] {
			descend(parent, func(p process) { strangers[p.pid] = true })
		}
	}
	t.members, t.strangers = members, strangers
}

// lowerSessions is for kernels that share the processors between sessions first, where a
// process's own priority counts only within its session.
func (t *tree) lowerSessions() {
	t.lowerAgain = false
	for pid, p := range t.members {
		if p.session != pid || t.lowered[pid] {
			continue
		}
		err := writeControl(p.dir+"/autogroup", strconv.Itoa(launcher.Niceness))
		t.lowered[pid] = !errors.Is(err, syscall.EAGAIN) // the kernel takes ten such changes a second
		t.lowerAgain = t.lowerAgain || !t.lowered[pid]
	}
}

func readProcess(pid int) (p process, alive bool) { return readProcessIn("/proc", pid) }

func readProcessIn(table string, pid int) (p process, alive bool) {
	// The places of the fields that follow the name, which may hold anything.
	const state, parent, session, threads, started = 0, 1, 3, 17, 19
	p.dir = table + "/" + strconv.Itoa(pid)
	stat, _ := os.ReadFile(p.dir + "/stat") // it may have ended
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= started || string(fields[state]) == "X" {
		return process{}, false
	}
	p.pid, p.zombie = pid, string(fields[state]) == "Z"
	p.parent, _ = strconv.Atoi(string(fields[parent]))
	p.session, _ = strconv.Atoi(string(fields[session]))
	p.threads, _ = strconv.Atoi(string(fields[threads]))
	p.started, _ = strconv.ParseInt(string(fields[started]), 10, 64)
	return p, true
}

func procPath(pid int) string { return "/proc/" + strconv.Itoa(pid) }

// namesIn lists a folder, unsorted. A folder that is gone or closed to us has no names.
func namesIn(dir string) []string {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	return names
}
