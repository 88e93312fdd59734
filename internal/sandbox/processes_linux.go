package sandbox

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// adoptsOrphans says that a detached process stays a descendant of its keeper.
const adoptsOrphans = true

func adoptOrphans() error {
	return os.NewSyscallError("become a subreaper", unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}

// ownBinary holds even after an upgrade has replaced the file.
func ownBinary() (string, error) { return "/proc/self/exe", nil }

func listProcesses() (all []process, err error) {
	// The places of the fields that follow the name, which may hold anything.
	const state, parent, threads, started = 0, 1, 17, 19
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		var p process
		if p.pid, _ = strconv.Atoi(entry.Name()); p.pid == 0 {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // it may have ended
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > started {
			p.zombie = string(fields[state]) == "Z" && string(fields[threads]) == "1"
			p.parent, _ = strconv.Atoi(string(fields[parent]))
			p.started, _ = strconv.ParseInt(string(fields[started]), 10, 64)
			all = append(all, p)
		}
	}
	return all, err
}
