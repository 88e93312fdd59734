package launcher

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// The statuses that a shell gives.
const (
	notExecutable = 126
	notFound      = 127
	bySignal      = 128
)

// supervise runs the program, reaps every orphan, and returns the program's status.
func supervise(plan Plan, streams []uintptr) int {
	program, err := start(plan, streams)
	if err != nil {
		fmt.Fprintf(os.NewFile(streams[2], "stderr"), "landrail: cannot run %q in the sandbox: %v\n", plan.Args[0], err)
		if errors.Is(err, unix.ENOENT) {
			return notFound
		}
		return notExecutable
	}
	var stopping atomic.Bool
	go obey(&stopping)

	status := 0
	for {
		var wait unix.WaitStatus
		pid, err := unix.Wait4(-1, &wait, unix.WALL, nil)
		if errors.Is(err, unix.ECHILD) {
			return status
		}
		if pid != program {
			continue
		}
		status = wait.ExitStatus()
		if wait.Signaled() {
			status = bySignal + int(wait.Signal())
		}
		// A wrapper dies of SIGTERM at once. What it started still gets its grace.
		if !stopping.Load() {
			return status
		}
	}
}

// obey carries out what the parent says on the control socket.
func obey(stopping *atomic.Bool) {
	control := os.NewFile(controlFD, "control")
	request := make([]byte, 1)
	for {
		if _, err := io.ReadFull(control, request); err != nil {
			syscall.Exit(bySignal + int(unix.SIGKILL))
		}
		if request[0] == MakeIPv4Socket || request[0] == MakeIPv6Socket {
			sendSocket(request[0])
			continue
		}
		if request[0] == OpenIPv4Table || request[0] == OpenIPv6Table {
			sendTable(request[0])
			continue
		}
		stopping.Store(true)
		// These fail only when no process is left.
		_ = unix.Kill(-1, unix.SIGTERM)
		_ = unix.Kill(-1, unix.SIGCONT)
	}
}

func start(plan Plan, streams []uintptr) (int, error) {
	program, err := lookPath(plan.Args[0], plan.Env)
	if err != nil {
		return 0, err
	}
	LowerPriority()
	return syscall.ForkExec(program, plan.Args, &syscall.ProcAttr{
		Env:   plan.Env,
		Files: streams,
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: plan.Terminal != nil},
	})
}

// lookPath skips the relative entries of PATH, so that the working folder
// never chooses the program.
func lookPath(name string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	var search string
	for _, pair := range env {
		if value, ok := strings.CutPrefix(pair, "PATH="); ok {
			search = value
		}
	}
	failure := unix.ENOENT
	for dir := range strings.SplitSeq(search, ":") {
		candidate := path.Join(dir, name)
		if info, err := os.Stat(candidate); err != nil || info.IsDir() || !path.IsAbs(dir) {
			continue
		}
		if unix.Access(candidate, unix.X_OK) == nil {
			return candidate, nil
		}
		failure = unix.EACCES
	}
	return "", failure
}
