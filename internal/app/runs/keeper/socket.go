package keeper

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/landrail/landrail/internal/config"
)

// Socket is the path of the socket of this process's keeper. A run's process inherits much from the keeper besides
// its environment, such as the umask and the limits. So commands share a keeper only if they agree in all of that,
// read the same configuration, and are the same build of the same program.
func Socket(paths config.Paths, program string) string {
	digest := sha256.New()
	priority, _ := unix.Getpriority(unix.PRIO_PROCESS, os.Getpid()) // it cannot fail for this process
	groups, _ := os.Getgroups()                                     // likewise
	fmt.Fprintln(digest, paths, program, priority, os.Getegid(), groups, inheritance())
	if build, err := os.Stat(RunningProgram(program)); err == nil {
		fmt.Fprintln(digest, build.Size(), build.ModTime().UnixNano())
	}
	return filepath.Join(paths.State, "queue", fmt.Sprintf("%.8x", digest.Sum(nil)))
}
