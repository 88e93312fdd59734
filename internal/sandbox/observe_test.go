package sandbox_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/sandbox"
)

func TestAMeterSeesTheWorkOfAGrandchild(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		ctx, stop := context.WithTimeout(w.Context(), testTimeout)
		defer stop()
		w.spec.Args = []string{"sh", "-c", "sh -c 'while :; do :; done' & wait"}
		w.spec.Meter = &sandbox.Meter{}
		ended := make(chan error)
		go func() {
			_, err := w.backend.Run(ctx, w.spec)
			ended <- err
		}()
		var used time.Duration
		for used < 200*time.Millisecond && ctx.Err() == nil {
			time.Sleep(50 * time.Millisecond)
			used, _ = w.spec.Meter.Read(ctx)
		}
		stop()
		if err := <-ended; used < 200*time.Millisecond {
			w.Errorf("measured %s of a busy loop, which ended with %v", used, err)
		}
	})
}

func TestWritesCanBeInspectedBeforeTheyAreThrownAway(t *testing.T) {
	conformUnconfined(t, func(w *world) {
		w.spec.Mounts[0].Access = sandbox.Throwaway
		w.spec.Args = []string{"sh", "-c", "mkdir out && echo made >out/file"}
		var seen []byte
		w.spec.Inspect = func(dir string) { seen, _ = os.ReadFile(filepath.Join(dir, "out", "file")) }
		_, err := w.backend.Run(w.Context(), w.spec)
		w.must(err)
		if _, err := os.Lstat(filepath.Join(w.work, "out")); string(seen) != "made\n" || err == nil {
			w.Errorf("saw %q, and looking for it in the source gave %v", seen, err)
		}
	})
}
