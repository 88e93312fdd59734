package sandbox

import (
	"runtime"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// Select returns the back end that the sandbox setting names. It starts
// nothing, so only Probe or Run can tell whether the system allows it.
func Select(name string, host proc.Env) (Backend, error) {
	switch name {
	case "", "auto":
		if runtime.GOOS == "darwin" {
			return newSeatbelt()
		}
		first, err := newNative()
		if second, missing := newBubblewrap(host); err == nil && missing == nil {
			return &auto{first: first, second: second}, nil
		}
		return first, err
	case "native":
		return newNative()
	case "bwrap":
		return newBubblewrap(host)
	case "seatbelt":
		return newSeatbelt()
	case None:
		return unmounted{name: None}, nil
	default:
		return nil, fault.New(fault.SandboxUnavailable, "this version of landrail has no %q sandbox", name).
			Then("set `sandbox: auto` in your config.yaml")
	}
}

func unavailable(format string, args ...any) *fault.Error {
	return fault.New(fault.SandboxUnavailable, "cannot build the sandbox: "+format, args...).Then("landrail doctor")
}
