package launcher

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Capabilities are those that the launcher needs in its user namespace.
var Capabilities = []uintptr{
	unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE,
	unix.CAP_SETPCAP, unix.CAP_SYS_RESOURCE,
	// An overlay does its own work with the rights of whoever mounted it.
	unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER,
}

// RootsPowers are what a backup or a restore needs of root. None undoes a mount.
var RootsPowers = map[uintptr]string{
	unix.CAP_CHOWN:           "CAP_CHOWN",
	unix.CAP_DAC_OVERRIDE:    "CAP_DAC_OVERRIDE",
	unix.CAP_DAC_READ_SEARCH: "CAP_DAC_READ_SEARCH",
	unix.CAP_FOWNER:          "CAP_FOWNER",
	unix.CAP_FSETID:          "CAP_FSETID",
	unix.CAP_KILL:            "CAP_KILL",
	unix.CAP_SETGID:          "CAP_SETGID",
	unix.CAP_SETUID:          "CAP_SETUID",
}

// confine takes every privilege from the calling thread, for the program to
// inherit, and puts this process out of the program's reach.
//
// The runtime's other threads keep their capabilities in the namespace, since
// a cgo build has no way to reach them. They take no input from the program,
// which can neither trace nor signal them.
func confine(plan Plan) error {
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("become untraceable: %w", err)
	}
	if err := resetSignals(); err != nil {
		return fmt.Errorf("reset signals: %w", err)
	}
	var kept uint32
	if plan.StaysRoot() {
		for capability := range RootsPowers {
			kept |= 1 << capability
		}
	}
	if err := dropCapabilities(kept, plan.Wrapped && !plan.HostRoot); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("forbid new privileges: %w", err)
	}
	if plan.Sockets == OwnSockets {
		if err := scopeSockets(); err != nil {
			return fmt.Errorf("shut out the host's sockets: %w", err)
		}
	}
	if err := filterSyscalls(plan.Sockets); err != nil {
		return fmt.Errorf("filter system calls: %w", err)
	}
	return nil
}

// resetSignals removes the Go runtime's handlers, because the kernel drops any
// signal that a namespace's PID 1 does not handle. It also keeps a signal that
// our parent ignored from being ignored by the program.
func resetSignals() error {
	const lastSignal, maskBytes = 64, 8
	var byDefault [4]uint64 // a zero struct sigaction
	for signal := unix.Signal(1); signal <= lastSignal; signal++ {
		// The runtime preempts goroutines with SIGURG.
		if signal == unix.SIGKILL || signal == unix.SIGSTOP || signal == unix.SIGURG {
			continue
		}
		_, _, errno := unix.RawSyscall6(
			unix.SYS_RT_SIGACTION,
			uintptr(signal),
			uintptr(unsafe.Pointer(&byDefault)),
			0,
			maskBytes,
			0,
			0,
		)
		if errno != 0 {
			return errno
		}
	}
	return nil
}

// dropCapabilities leaves the bounding set of an unprivileged launcher to bwrap,
// which misses those that are newer than its build. With no_new_privs, no exec gains them.
func dropCapabilities(kept uint32, unprivileged bool) error {
	for capability := uintptr(0); ; capability++ {
		if kept>>capability&1 == 1 {
			continue
		}
		err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0)
		if errors.Is(err, unix.EINVAL) { // past the last that this kernel knows
			break
		}
		if errors.Is(err, unix.EPERM) && unprivileged {
			break
		}
		if err != nil {
			return err
		}
	}
	// The ambient set empties with the others.
	sets := [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
}
