package script

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// endDetached kills the runs that a script detached and left at work, as one
// that fails does. Their sandboxes die with them.
func endDetached(home string) {
	for start := time.Now(); time.Since(start) < waitLimit; time.Sleep(20 * time.Millisecond) {
		pids := detached(home)
		if len(pids) == 0 {
			return
		}
		for _, pid := range pids {
			_ = unix.Kill(pid, unix.SIGKILL) // unless it has ended
		}
	}
}

// detached knows a script's processes by their scratch home. It finds none where there is no /proc.
func detached(home string) (pids []int) {
	dirs, _ := filepath.Glob("/proc/[0-9]*") // the pattern is sound
	for _, dir := range dirs {
		has := func(file, entry string) bool {
			entries, _ := os.ReadFile(filepath.Join(dir, file)) // the process may have ended
			return bytes.Contains(append([]byte{0}, entries...), []byte("\x00"+entry+"\x00"))
		}
		pid, err := strconv.Atoi(filepath.Base(dir))
		if err == nil && (has("cmdline", "take-turn") || has("cmdline", "keep-queue")) && has("environ", "HOME="+home) {
			pids = append(pids, pid)
		}
	}
	return pids
}
