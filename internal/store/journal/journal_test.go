package journal_test

import (
	"database/sql"
	"path/filepath"
	"sync"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/journal"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *journal.Journal {
	t.Helper()
	j, err := journal.Open(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { j.Close() })
	return j
}

func tamper(t *testing.T, dir, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(dir, "journal.db"))
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), statement)
	must(t, err)
}

func TestAChangedEntryIsNeverRead(t *testing.T) {
	for name, statement := range map[string]string{
		"edited":    `UPDATE entries SET body = '{"n":9}' WHERE seq = 2`,
		"removed":   `DELETE FROM entries WHERE seq = 2`,
		"reordered": `UPDATE entries SET seq = 0 WHERE seq = 2`,
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "state")
			j := open(t, dir)
			for range 3 {
				must(t, j.Append(t.Context(), "s", journal.Record{Kind: "k", Body: []byte(`{}`)}))
			}
			_, err := j.Entries(t.Context(), "s")
			must(t, err)
			tamper(t, dir, statement)
			if _, err := j.Entries(t.Context(), "s"); !fault.Is(err, fault.AuditBroken) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestWritersThatStartTogetherKeepOneChain(t *testing.T) {
	const writers, each = 8, 5
	dir := filepath.Join(t.TempDir(), "state")
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			j, err := journal.Open(t.Context(), dir)
			if err != nil {
				t.Error(err)
				return
			}
			defer j.Close()
			for range each {
				if err := j.Append(t.Context(), "s", journal.Record{Kind: "k", Body: []byte(`{}`)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if entries, err := open(t, dir).Entries(t.Context(), "s"); len(entries) != writers*each {
		t.Errorf("%d entries, %v", len(entries), err)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	open(t, dir)
	tamper(t, dir, "PRAGMA user_version = 99")
	if _, err := journal.Open(t.Context(), dir); !fault.Is(err, fault.FormatTooNew) {
		t.Errorf("got %v", err)
	}
}
