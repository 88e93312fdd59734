package sandbox

import (
	"os"
	"slices"
	"syscall"
	"testing"
)

// An imaginedKernel lists processes and takes signals, and sends none.
type imaginedKernel struct {
	processes []process
	inside    []int
	signalled []int
}

func (k *imaginedKernel) list() ([]process, error) { return k.processes, nil }

func (k *imaginedKernel) kill(pid int, signal syscall.Signal) error {
	if signal != 0 {
		k.signalled = append(k.signalled, pid)
	}
	if !slices.Contains(k.inside, pid) {
		return syscall.EPERM
	}
	return nil
}

func TestKeeperSignalsOnlyWhatTheKernelSaysIsInside(t *testing.T) {
	const older, outsider, orphan, reused = 1 << 28, 1<<28 + 1, 1<<28 + 2, 1<<28 + 3
	started := func(pid int, at int64) process { return process{processID: processID{pid: pid, started: at}, parent: 1} }
	k := &imaginedKernel{processes: []process{started(older, 1), started(reused, 1)}, inside: []int{older, orphan, reused}}
	mates, err := newSandboxMates(k.list, k.kill)
	if err != nil {
		t.Fatal(err)
	}
	k.processes = []process{started(older, 1), started(outsider, 2), started(orphan, 2), started(reused, 2)}
	if left := mates.signal(syscall.SIGKILL); !left || !slices.Equal(k.signalled, []int{orphan, reused}) {
		t.Errorf("signalled %v, and any left: %v", k.signalled, left)
	}
	k.processes = k.processes[:3]
	k.processes[2].zombie = true
	if !mates.signal(syscall.SIGKILL) || mates.signal(syscall.SIGKILL) {
		t.Error("a death calls for one more look, and no more")
	}
}

func TestKeeperRefusesASandboxThatLetsSignalsOut(t *testing.T) {
	k := &imaginedKernel{inside: []int{os.Getppid()}}
	if _, err := newSandboxMates(k.list, k.kill); err == nil || len(k.signalled) > 0 {
		t.Errorf("got %v, and signalled %v", err, k.signalled)
	}
}

func TestKeeperFindsItselfAmongTheProcesses(t *testing.T) {
	all, err := listProcesses()
	if !slices.ContainsFunc(all, func(p process) bool {
		return p.pid == os.Getpid() && p.parent == os.Getppid() && p.started > 0 && !p.zombie
	}) {
		t.Errorf("not among %d processes: %v", len(all), err)
	}
}
