package sandbox_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/landrail/landrail/internal/sandbox"
)

func TestOnlyAPassUnderTheSameConditionsIsRemembered(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "native")
	record, tries := filepath.Join(t.TempDir(), "passed"), 0
	sound := flawed{w.backend, func(*sandbox.Spec) { tries++ }}
	leaky := flawed{w.backend, func(s *sandbox.Spec) { tries++; s.Hide = nil }}
	expect := func(b sandbox.Backend, scratch string, passes bool, total int) {
		t.Helper()
		if err := sandbox.ProbeOnce(t.Context(), b, scratch, record); (err == nil) != passes || tries != total {
			t.Fatalf("got %v after %d tries, want a pass to be %v after %d", err, tries, passes, total)
		}
	}
	expect(leaky, w.spec.Scratch, false, 1)
	expect(leaky, w.spec.Scratch, false, 2)
	expect(sound, w.spec.Scratch, true, 3)
	expect(sound, w.spec.Scratch, true, 3)
	expect(leaky, filepath.Join(t.TempDir(), "elsewhere"), false, 4)
	expect(renamed{leaky}, w.spec.Scratch, false, 5)
	w.must(os.WriteFile(record, nil, 0o600))
	expect(leaky, w.spec.Scratch, false, 6)
}

// renamed stands for a back end that depends on an outside program.
type renamed struct{ sandbox.Backend }

func (renamed) Name() string { return "bwrap" }
