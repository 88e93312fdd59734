package sandbox

import (
	"errors"
	"os"
	"syscall"
)

// A processID names one process for good, since the system reuses a pid.
type processID struct {
	pid     int
	started int64
}

// A process is one entry in the system's list.
type process struct {
	processID
	parent int
	zombie bool
}

// A family is the processes that a keeper answers for.
type family interface {
	// signal sends a signal to each of them, and reports whether any may be left.
	signal(syscall.Signal) (left bool)
}

// descendants is the family of a keeper that is not confined. Where orphans are not adopted, it
// loses a process that was orphaned before it was first seen.
type descendants struct{ seen map[processID]bool }

func (d descendants) signal(signal syscall.Signal) (left bool) {
	all, _ := listProcesses() // the keeper's next try may do better
	children := map[int][]process{}
	var queue []process
	for _, p := range all {
		if p.parent == os.Getpid() || d.seen[p.processID] {
			queue = append(queue, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		d.seen[p.processID] = true
		left = syscall.Kill(p.pid, signal) == nil && !p.zombie || left
		queue = append(queue, children[p.pid]...)
		delete(children, p.pid)
	}
	return left
}

// sandboxMates is the family of a keeper inside a sandbox that lets it signal only that sandbox's
// processes. The kernel thus says who belongs, whatever their session or parent, and it refuses a
// signal to anyone else even if a pid has just been reused.
type sandboxMates struct {
	settled map[processID]bool // older than the program, outside the sandbox, or dead
	list    func() ([]process, error)
	kill    func(pid int, signal syscall.Signal) error
}

// newSandboxMates must be called before the program starts. It fails unless the system does refuse signals.
func newSandboxMates(list func() ([]process, error), kill func(int, syscall.Signal) error) (family, error) {
	// Signal 0 only asks. The parent is landrail, or the system's first process if that has just died.
	if parent := os.Getppid(); parent <= 1 || !errors.Is(kill(parent, 0), syscall.EPERM) {
		return nil, errors.New("the sandbox does not keep a program from signalling other processes")
	}
	older, err := list()
	mates := sandboxMates{settled: map[processID]bool{}, list: list, kill: kill}
	for _, p := range older {
		mates.settled[p.processID] = true
	}
	return mates, err
}

func (m sandboxMates) signal(signal syscall.Signal) (left bool) {
	all, err := m.list()
	left = err != nil
	for _, p := range all {
		if m.settled[p.processID] || p.pid == os.Getpid() {
			continue
		}
		refusal := m.kill(p.pid, 0)
		if refusal == nil && !p.zombie {
			_ = m.kill(p.pid, signal) // it may have ended
		}
		outside := errors.Is(refusal, syscall.EPERM)
		m.settled[p.processID] = outside || p.zombie
		// One that has only just ended may have left a child that this list lacks.
		left = left || !outside
	}
	return left
}
