package limit

import (
	"strconv"
	"time"
)

// glance measures a sandbox from its own /proc, at a cost that does not grow with the machine's other
// processes. It reports false if there is no such table, if a limit may have been passed, or if a session
// needs a lower priority. The ids in that table are the sandbox's own, so nothing can be signalled by them.
func (t *tree) glance() (used usage, within bool) {
	members, found := t.ownTable()
	if !found {
		return used, false
	}
	used = count(members)
	shared, known := machineShared()
	if !known || t.limits.passedBy(used) != nil {
		return used, false
	}
	used.memory = shared
	for _, p := range members {
		used.memory += readResident(p).private
	}
	return used, t.limits.passedBy(used) == nil && !t.hasSessionToLower(members)
}

// hasSessionToLower reports each session once. The sandbox's /proc may be read-only, so the machine's must serve.
func (t *tree) hasSessionToLower(members map[int]process) bool {
	if time.Since(t.began) <= sessionGrace {
		return false
	}
	found := t.lowerAgain
	for pid, p := range members {
		if p.session == pid && !t.glanced[pid] {
			t.glanced[pid], found = true, true
		}
	}
	return found
}

// ownTable returns the root's descendants, if it is the first process of the /proc that it sees.
func (t *tree) ownTable() (members map[int]process, found bool) {
	const first = 1
	table := procPath(t.root.pid) + "/root/proc"
	if p, alive := readProcessIn(table, first); !alive || p.started != t.root.started {
		return nil, false
	}
	names := namesIn(table)
	members = map[int]process{}
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil && pid != first {
			if p, alive := readProcessIn(table, pid); alive {
				members[pid] = p
			}
		}
	}
	return members, len(names) > 0
}
