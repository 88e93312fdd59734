//go:build !linux

package sandbox

import (
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

func newBubblewrap(proc.Env) (Backend, error) {
	return nil, fault.New(fault.SandboxUnavailable, "the bwrap sandbox exists only on Linux").
		Then("set `sandbox: auto` in your config.yaml")
}

// Copies reports whether b makes private copies under scratch, for want of Linux's overlays.
func Copies(Backend, string) bool { return false }
