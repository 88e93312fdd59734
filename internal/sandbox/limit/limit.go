// Package limit keeps one sandbox within an amount of memory and a number of
// processes. It watches the sandbox's processes from outside, and ends them all
// when they pass a limit. Where the user has a delegated cgroup, the kernel
// enforces the limits as well. A program that ends at once costs only a timer.
package limit

import (
	"cmp"

	"github.com/dustin/go-humanize"

	"github.com/landrail/landrail/internal/base/fault"
)

const (
	defaultProcesses = 4096
	// ampleMemory is enough for most builds, so a default above it leaves the machine a larger share.
	ampleMemory = 8 << 30
	// Threads do not count as processes, since runtimes start many. They have a far higher limit of their own.
	threadsPerProcess = 4
	leastThreads      = 16384
)

// Limits are what one sandbox may use at one time. A zero field means the default.
type Limits struct {
	Memory    int64 // in bytes
	Processes int
}

func (l Limits) withDefaults() Limits {
	if l.Memory == 0 {
		l.Memory = defaultMemory(machineMemory())
	}
	l.Processes = cmp.Or(l.Processes, defaultProcesses)
	return l
}

// defaultMemory is three quarters of a small machine, and half of a large one. A total of 0 is unknown.
func defaultMemory(total int64) int64 {
	if total == 0 {
		return ampleMemory
	}
	return max(total/2, min(total/4*3, ampleMemory))
}

func (l Limits) threads() int { return max(leastThreads, threadsPerProcess*l.Processes) }

// usage is what a sandbox holds at one moment.
type usage struct {
	memory             int64
	processes, threads int
}

// passedBy returns the fault for the limit that used is over, or nil.
func (l Limits) passedBy(used usage) error {
	switch {
	case used.processes > l.Processes:
		return passed("limits.processes", "ran more than %d processes at once", l.Processes)
	case used.threads > l.threads():
		return l.tooManyThreads()
	case used.memory > l.Memory:
		return l.tooMuchMemory()
	}
	return nil
}

func (l Limits) tooMuchMemory() error {
	return passed("limits.memory", "used more than %s of memory", humanize.IBytes(uint64(l.Memory)))
}

func (l Limits) tooManyThreads() error {
	return passed("limits.processes", "ran more than %d processes and threads at once", l.threads())
}

func passed(key, format string, amount any) error {
	return fault.New(fault.ResourceLimit, "the sandbox "+format+", so it was ended", amount).
		Then("raise `%s` in your config.yaml", key)
}
