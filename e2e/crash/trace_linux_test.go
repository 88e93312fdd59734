package crash

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A point is a place in a process's work: just before the nth of some system
// calls. Unlike a time, it means the same on an idle and on a loaded machine.
type point struct {
	calls []uint64
	n     int // 0 is never reached
	// linger is how long a child that is being waited for works on before the kill.
	linger time.Duration
	// when, if it closes first, is the point instead.
	when <-chan struct{}
}

// A notice and a reply are the kernel's seccomp_notif and seccomp_notif_resp.
type notice struct {
	id        uint64
	thread, _ uint32
	call      uint32
	_         [60]byte
}

type reply struct {
	id, _    uint64
	_, flags uint32
}

// killAt runs a program, sends it SIGKILL at a point, and returns how many of
// the point's calls it made. Its children's calls do not count.
func killAt(at point, args []string, dir string, env []string) (int, error) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, env
	listener, err := startWatched(cmd, at.calls)
	if err != nil {
		return 0, err
	}
	var made atomic.Int64
	var killed atomic.Bool
	kill := func() { killed.Store(true); _ = cmd.Process.Kill() }
	go answerCalls(listener, func(call notice) bool {
		if _, err := os.Stat(fmt.Sprintf("/proc/%d/task/%d", cmd.Process.Pid, call.thread)); err != nil || made.Add(1) != int64(at.n) {
			return true
		}
		if call.call == unix.SYS_WAITID {
			time.AfterFunc(at.linger, kill)
		} else {
			kill()
		}
		return false
	})
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err = <-ended:
	case <-at.when:
		kill()
		err = <-ended
	case <-time.After(killTimeout):
		kill()
		return 0, fmt.Errorf("%v hung: %w", args[1:], <-ended)
	}
	if err != nil && killed.Load() {
		return at.n, nil
	} else if at.n > 0 {
		return 0, err // it ended by itself
	}
	return int(made.Load()), err
}

// startWatched starts cmd so that each of these calls waits for a reply on the listener.
func startWatched(cmd *exec.Cmd, calls []uint64) (listener int, err error) {
	filter := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}}
	for i, call := range calls {
		filter = append(filter, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: uint32(call), Jt: uint8(len(calls) - i)})
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}, unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF})
	_, _ = os.FindProcess(os.Getpid()) // Go's first use of a pidfd tries waitid, which nobody would answer below
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // for good: the filter ends with this thread
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			done <- err
			return
		}
		program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(&program)))
		if listener = int(fd); errno != 0 {
			done <- errno
			return
		}
		done <- cmd.Start()
	}()
	err = <-done
	return listener, err
}

// answerCalls lets the calls go ahead that allow says may, until no process has the filter.
func answerCalls(listener int, allow func(notice) bool) {
	defer unix.Close(listener)
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); err != nil {
			continue // a signal
		} else if ready[0].Revents&unix.POLLHUP != 0 {
			return
		}
		// Either request fails only for a call that was given up in the meantime.
		var call notice
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&call))); errno == 0 && allow(call) {
			answer := reply{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
			_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer)))
		}
	}
}
