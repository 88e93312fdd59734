package sandbox_test

import (
	"context"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/sandbox"
)

func TestSelectRefusesWhatIsNotBuilt(t *testing.T) {
	for _, name := range []string{"seatbelt", "natve"} {
		if _, err := sandbox.Select(name, nil); !fault.Is(err, fault.SandboxUnavailable) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// withoutOverlays is a back end whose layers of writes do not work.
type withoutOverlays struct{ sandbox.Backend }

func (b withoutOverlays) Run(ctx context.Context, spec sandbox.Spec) (int, error) {
	spec.Mounts[0].Access = sandbox.ReadOnly
	return b.Backend.Run(ctx, spec)
}

func TestProbe(t *testing.T) {
	conform(t, func(w *world) {
		w.must(sandbox.Probe(w.Context(), w.backend, w.spec.Scratch))
		w.equal(fault.Is(sandbox.Probe(w.Context(), withoutOverlays{w.backend}, w.spec.Scratch), fault.SandboxUnavailable), true)
		w.holds(w.spec.Scratch)
	})
}
