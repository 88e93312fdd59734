package workspace

import (
	"os"
	"strings"
)

// A work checkout is settled when nothing can have written to it since its last snapshot, so that the
// next run need not look at each file before it starts. That takes a sandbox that no process outlives,
// and a system that has kept running: a power cut can lose files that had not reached the disk.

// TrustSandbox says that no process of an implementer can outlive its sandbox on this slot.
func (s *Slot) TrustSandbox() { s.trustsSandbox = true }

// settledMark is the value of workState.Settled for a snapshot that is taken now.
func (s *Slot) settledMark() string {
	if !s.trustsSandbox {
		return ""
	}
	return bootID()
}

// sweeping says how closely a checkout in this state must be looked at before it is used again.
func (w workState) sweeping() movement {
	if w.Settled != "" && w.Settled == bootID() {
		return settled
	}
	return restoring
}

// bootID differs after each start of the system. It is empty where the system has none.
func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
}
