package journal_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/store/sign"
)

// With no signer trusted, no checkpoints may vouch for a journal.
func FuzzCheckpoints(f *testing.F) {
	check := func(err error) {
		if err != nil {
			f.Fatal(err)
		}
	}
	dir := f.TempDir()
	j, err := journal.Open(f.Context(), dir)
	check(err)
	f.Cleanup(func() { j.Close() })
	signer, err := sign.Open(f.Context(), nil, dir, config.Signing{})
	check(err)
	check(journal.Checkpoint(dir, signer, journal.Link{}))
	check(j.Append(f.Context(), "subject", journal.Record{Kind: "kind", Body: []byte("{}")}))
	signed, err := os.ReadFile(journal.CheckpointPath(dir))
	check(err)
	f.Add(signed)
	f.Add([]byte("null\n{\"vers\n{\"version\":2}"))
	f.Fuzz(func(t *testing.T, checkpoints []byte) {
		_, err := j.Audit(t.Context(), bytes.NewReader(checkpoints), sign.Trust{})
		if !fault.Is(err, fault.AuditBroken) && !fault.Is(err, fault.FormatTooNew) {
			t.Errorf("%q gives %v", checkpoints, err)
		}
	})
}
