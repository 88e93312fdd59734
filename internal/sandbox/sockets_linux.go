package sandbox

import (
	"os"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// limitSockets chooses how the host's Unix sockets are kept from spec's program. It also returns those to hide.
func limitSockets(spec Spec) (limit launcher.Sockets, hide []string) {
	listed := slices.DeleteFunc(slices.Clone(spec.Mounts), func(m Mount) bool { return !m.NoSockets })
	switch {
	case !spec.NoHostSockets && len(listed) == 0:
		return launcher.VisibleSockets, nil
	case launcher.ScopesSockets():
		return launcher.OwnSockets, nil
	case spec.NoHostSockets:
		return launcher.OnlySocketPairs, nil
	}
	// Builds and tests need sockets of their own, so only those that are bound now can be kept from them.
	bound := boundSockets()
	for _, m := range listed {
		source := proc.Resolved(m.Source)
		for _, path := range bound {
			if proc.Within(source, path) {
				hide = append(hide, path)
			}
		}
	}
	return launcher.VisibleSockets, hide
}

// boundSockets lists the resolved paths of the Unix sockets in our network namespace.
func boundSockets() (paths []string) {
	table, _ := os.ReadFile("/proc/net/unix") // a kernel without it has no such sockets
	seen := map[string]bool{}
	for line := range strings.Lines(string(table)) {
		// The path comes last, after columns of numbers.
		if _, rest, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); ok && !seen[rest] {
			seen[rest] = true
			if info, err := os.Stat("/" + rest); err == nil && info.Mode().Type() == os.ModeSocket {
				paths = append(paths, proc.Resolved("/"+rest))
			}
		}
	}
	return paths
}
