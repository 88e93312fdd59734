package journal_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/store/sign"
)

func TestAuditFindsEveryChangeToTheJournal(t *testing.T) {
	for name, c := range map[string]struct {
		statement string
		rewrite   int // entries appended after it, with good hashes and a new checkpoint
		points    func([]byte) []byte
		want      string
	}{
		"untouched":     {},
		"a torn line":   {points: func(p []byte) []byte { return slices.Concat(p, []byte(`{"vers`), p) }},
		"edited":        {statement: `UPDATE entries SET body = '{"n":9}' WHERE seq = 2`, want: "entry 2 was edited"},
		"redated":       {statement: `UPDATE entries SET at = 'never' WHERE seq = 4`, want: "entry 4 was edited"},
		"removed":       {statement: `DELETE FROM entries WHERE seq = 2`, want: "entry 3 follows entry 1"},
		"first removed": {statement: `DELETE FROM entries WHERE seq = 1`, want: "entry 2 follows entry 0"},
		"reordered":     {statement: `UPDATE entries SET seq = -seq WHERE seq IN (2, 3); UPDATE entries SET seq = 5 + seq WHERE seq < 0`, want: "entry 2 was edited, or moved"},
		"tail removed":  {statement: `DELETE FROM entries WHERE seq = 4`, want: "its end was removed"},
		"emptied":       {statement: `DELETE FROM entries`, want: "its end was removed"},
		"hashed again":  {statement: `DELETE FROM entries WHERE seq > 1`, rewrite: 5, want: "entries 1 to 4 are not the ones that were signed"},
		"checkpoint edited": {
			statement: `DELETE FROM entries WHERE seq = 4`, want: "does not hold",
			points: func(p []byte) []byte { return bytes.Replace(p, []byte(`"seq":4`), []byte(`"seq":3`), 1) },
		},
		"checkpoints removed": {points: func([]byte) []byte { return nil }, want: "first checkpoint is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			j := open(t, dir)
			signer, err := sign.Open(t.Context(), nil, dir, config.Signing{})
			must(t, err)
			record := func(entries int) {
				for range entries {
					must(t, j.Append(t.Context(), "s", journal.Record{Kind: "k", Body: []byte(`{}`)}))
				}
				head, err := j.Head(t.Context())
				must(t, err)
				must(t, journal.Checkpoint(dir, signer, head))
			}
			record(0)
			record(4)
			if c.statement != "" {
				tamper(t, dir, c.statement)
			}
			if c.rewrite > 0 {
				record(c.rewrite)
			}
			points, err := os.ReadFile(journal.CheckpointPath(dir))
			must(t, err)
			if c.points != nil {
				points = c.points(points)
			}
			trust, err := sign.ParseTrust("me " + signer.PublicKey())
			must(t, err)
			audit, err := j.Audit(t.Context(), bytes.NewReader(points), trust)
			if c.want != "" {
				if !fault.Is(err, fault.AuditBroken) || !strings.Contains(err.Error(), c.want) {
					t.Errorf("got %v", err)
				}
				return
			}
			if err != nil || audit.Entries != 4 || audit.Unsigned != 0 {
				t.Errorf("got %+v, %v", audit, err)
			}
			if _, err := j.Audit(t.Context(), bytes.NewReader(points), sign.Trust{}); !fault.Is(err, fault.AuditBroken) {
				t.Errorf("with nobody trusted, got %v", err)
			}
		})
	}
}

// BenchmarkCheckpoint is what a command pays once, beside what it pays for each entry.
func BenchmarkCheckpoint(b *testing.B) {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	dir := b.TempDir()
	j, err := journal.Open(b.Context(), dir)
	check(err)
	defer j.Close()
	b.Run("entry", func(b *testing.B) {
		for b.Loop() {
			check(j.Append(b.Context(), "s", journal.Record{Kind: "k", Body: []byte(`{}`)}))
		}
	})
	b.Run("checkpoint", func(b *testing.B) {
		for b.Loop() {
			signer, err := sign.Open(b.Context(), nil, dir, config.Signing{})
			check(err)
			check(journal.Checkpoint(dir, signer, journal.Link{Seq: 1}))
		}
	})
}
