package launcher

import "golang.org/x/sys/unix"

// LowerPriority lowers the calling thread's claim on processors and disks, for a program that it
// starts to inherit. A system that refuses only leaves the priority as it was.
func LowerPriority() {
	const (
		niceOffset = 20 // the system call returns this less the niceness
		oneThread  = 1  // IOPRIO_WHO_PROCESS
		classShift = 13
		idleClass  = 3
		// lowestBestEffort still gets its turn at a busy disk, which the idle class does not.
		lowestBestEffort = 2<<classShift | 7
	)
	if now, err := unix.Getpriority(unix.PRIO_PROCESS, 0); err == nil {
		_ = unix.Setpriority(unix.PRIO_PROCESS, 0, niceOffset-now+Niceness)
	}
	if now, _, _ := unix.RawSyscall(unix.SYS_IOPRIO_GET, oneThread, 0, 0); now>>classShift != idleClass {
		_, _, _ = unix.RawSyscall(unix.SYS_IOPRIO_SET, oneThread, 0, lowestBestEffort)
	}
}
