// Package sandboxtest gives tests the real sandbox.
package sandboxtest

import (
	"context"
	"os"
	"sync"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/testenv"
)

var probed = sync.OnceValues(func() (sandbox.Backend, error) {
	backend, err := sandbox.Select("auto", proc.Env{"PATH=" + testenv.SystemPath})
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "sandboxtest-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	return backend, sandbox.Probe(context.Background(), backend, scratch)
})

// Backend returns this machine's back end. Where no sandbox can be built it
// skips the test, or fails it in CI.
func Backend(t testenv.Skipper) sandbox.Backend {
	backend, err := probed()
	if err != nil {
		testenv.Missing(t, "a working sandbox: "+err.Error())
	}
	return backend
}
