package toolchain

import (
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
)

// distribution holds the system's own programs. They are visible anyway, and following
// their hundreds of symlinks would cost a short task more than its sandbox does.
var distribution = []string{"/usr/bin", "/usr/sbin", "/bin", "/sbin"}

// Programs returns what a command needs to start program, unless that is "", and
// the programs on host's PATH. It looks at no project. A symlink that leads out
// of the distribution's folders is followed only if it is among named.
func Programs(host proc.Env, program string, named []string) (mounts []sandbox.Mount, hide []string) {
	v := newView(host, "")
	for _, dir := range searchPath(host) {
		if !slices.Contains(distribution, dir) {
			v.pathEntry(dir)
		}
	}
	for _, path := range named {
		if slices.Contains(distribution, filepath.Dir(path)) {
			v.program(path)
		}
	}
	if program != "" && (!v.covers(program) || !v.covers(resolved(program))) {
		v.paths[program] = true // named by the user, so shown wherever it lies
	}
	v.program(program)
	return v.mounts(), v.hidden()
}
