package sandbox_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/sandbox"
)

// flawed is a back end that builds another sandbox than it was asked for.
type flawed struct {
	sandbox.Backend
	flaw func(spec *sandbox.Spec)
}

func (b flawed) Run(ctx context.Context, spec sandbox.Spec) (int, error) {
	b.flaw(&spec)
	return b.Backend.Run(ctx, spec)
}

func TestProbe(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		w.must(sandbox.Probe(w.Context(), w.backend, w.spec.Scratch))
		w.holds(w.spec.Scratch)
	})
}

func TestProbeFindsEachFlaw(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "native")
	showOutside := func(access sandbox.Access) func(*sandbox.Spec) {
		return func(s *sandbox.Spec) {
			s.Mounts = append(s.Mounts, sandbox.Mount{Source: filepath.Join(s.Args[2], "outside"), Access: access})
		}
	}
	for want, flaw := range map[string]func(*sandbox.Spec){
		"read-only file system":          func(s *sandbox.Spec) { s.Mounts[0].Access = sandbox.ReadOnly },
		"wrote through a temporary copy": func(s *sandbox.Spec) { s.Mounts[0].Access = sandbox.Writable },
		"wrote a read-only file":         func(s *sandbox.Spec) { s.Mounts[1].Access = sandbox.Writable },
		"read a file outside it":         showOutside(sandbox.ReadOnly),
		"wrote a file outside it":        showOutside(sandbox.Writable),
		"read a hidden file":             func(s *sandbox.Spec) { s.Hide = nil },
		"reached a port":                 func(s *sandbox.Spec) { s.HostNetwork = true },
		"ended with status 0":            func(s *sandbox.Spec) { s.Args = []string{"/bin/true"} },
	} {
		w.probeFails(flawed{w.backend, flaw}, want)
	}
	w.probeFails(leavesProcess{w.backend, w}, "left a process running")
}

// leavesProcess holds the lock as a process would that outlived the sandbox.
type leavesProcess struct {
	sandbox.Backend
	w *world
}

func (b leavesProcess) Run(ctx context.Context, spec sandbox.Spec) (int, error) {
	status, err := b.Backend.Run(ctx, spec)
	lock, openErr := os.Open(filepath.Join(spec.Mounts[2].Source, "lock"))
	b.w.must(openErr)
	b.w.Cleanup(func() { lock.Close() })
	b.w.must(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	return status, err
}

func (w *world) probeFails(b sandbox.Backend, want string) {
	w.Helper()
	if err := sandbox.Probe(w.Context(), b, w.spec.Scratch); !fault.Is(err, fault.SandboxUnavailable) || !strings.Contains(err.Error(), want) {
		w.Errorf("got %v, want %q", err, want)
	}
}
