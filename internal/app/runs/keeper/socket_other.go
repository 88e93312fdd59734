//go:build !linux

package keeper

import (
	"fmt"
	"sync"

	"golang.org/x/sys/unix"
)

// RunningProgram names the file that this process runs, which this system knows only by its path.
func RunningProgram(path string) string { return path }

// umask can be read only by setting it. A file that is made in that instant is private.
var umask = sync.OnceValue(func() int {
	mask := unix.Umask(0o077)
	unix.Umask(mask)
	return mask
})

// inheritance describes what a child gets from this process.
func inheritance() []string {
	facts := []string{fmt.Sprint(umask())}
	for _, resource := range []int{
		unix.RLIMIT_CORE, unix.RLIMIT_CPU, unix.RLIMIT_DATA, unix.RLIMIT_FSIZE, unix.RLIMIT_NOFILE, unix.RLIMIT_NPROC,
	} {
		var limit unix.Rlimit
		_ = unix.Getrlimit(resource, &limit) // it fails only for an unknown resource
		facts = append(facts, fmt.Sprint(limit))
	}
	return facts
}
