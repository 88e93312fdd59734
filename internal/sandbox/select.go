package sandbox

import (
	"context"
	"runtime"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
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

// Probe builds a sandbox under scratch and writes to an overlay in it, since a
// system may allow namespaces and still deny what they are needed for.
func Probe(ctx context.Context, b Backend, scratch string) error {
	source, err := privatefs.NewScratch(scratch, "probe-")
	if err != nil {
		return err
	}
	defer source.Remove() //nolint:errcheck // what stays goes with the next one
	output := proc.NewTail(1 << 10)
	status, err := b.Run(ctx, Spec{
		Args:    []string{"/bin/sh", "-c", ": > written"},
		Dir:     "/probe",
		Mounts:  []Mount{{Source: source.Dir, Target: "/probe", Access: Throwaway}},
		Scratch: scratch,
		Stderr:  output,
	})
	if err == nil && status != 0 {
		return unavailable("/bin/sh ended with status %d in it: %s", status, output)
	}
	return err
}

func unavailable(format string, args ...any) *fault.Error {
	return fault.New(fault.SandboxUnavailable, "cannot build the sandbox: "+format, args...).Then("landrail doctor")
}
