package engine

import "github.com/landrail/landrail/internal/base/suspended"

// AnySuspended reports whether a suspended process holds one of the runs. It reads the table of processes.
func (e *Engine) AnySuspended(ids ...string) bool {
	paths := make([]string, len(ids))
	for i, id := range ids {
		paths[i] = e.lockPath(id)
	}
	return suspended.Holder(paths...) != 0
}
