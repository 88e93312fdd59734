package sandbox

import (
	"os"

	"golang.org/x/sys/unix"
)

// adoptsOrphans is false, since macOS gives every orphan to launchd.
const adoptsOrphans = false

func adoptOrphans() error { return nil }

func ownBinary() (string, error) { return os.Executable() }

func listProcesses() (all []process, err error) {
	const zombie = 5 // SZOMB in sys/proc.h
	entries, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, entry := range entries {
		if entry.Proc.P_pid > 0 { // to kill, the kernel's own id would mean our group
			all = append(all, process{
				processID: processID{pid: int(entry.Proc.P_pid), started: entry.Proc.P_starttime.Nano()},
				parent:    int(entry.Eproc.Ppid),
				zombie:    entry.Proc.P_stat == zombie,
			})
		}
	}
	return all, os.NewSyscallError("list the processes", err)
}
