package keeper

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// RunningProgram names the file that this process runs, even if the one at path has been replaced or removed.
func RunningProgram(_ string) string { return "/proc/self/exe" }

// inheritance describes what a child gets from this process. What the kernel does not show is left out.
func inheritance() (facts []string) {
	inherited := []string{"Umask", "CapBnd", "CapAmb", "NoNewPrivs", "Seccomp", "Seccomp_filters", "Cpus_allowed"}
	status, _ := os.ReadFile("/proc/self/status")
	for line := range strings.Lines(string(status)) {
		if name, _, _ := strings.Cut(line, ":"); slices.Contains(inherited, name) {
			facts = append(facts, line)
		}
	}
	for _, name := range []string{"cgroup", "limits", "oom_score_adj", "attr/current"} {
		text, _ := os.ReadFile("/proc/self/" + name)
		facts = append(facts, string(text))
	}
	for _, name := range []string{"root", "ns/mnt", "ns/net", "ns/user", "ns/pid", "ns/ipc"} {
		target, _ := os.Readlink("/proc/self/" + name)
		facts = append(facts, target)
	}
	keyring, _ := unix.KeyctlGetKeyringID(unix.KEY_SPEC_SESSION_KEYRING, false)
	return append(facts, strconv.Itoa(keyring))
}
