//go:build !linux

package sandbox

import (
	"runtime"

	"github.com/landrail/landrail/internal/base/fault"
)

func newNative() (Backend, error) {
	return nil, fault.New(fault.SandboxUnavailable, "this version of landrail has no sandbox for %s", runtime.GOOS).
		Then("run landrail on Linux, such as in a virtual machine")
}
