package journal

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAWriterWaitsForAsLongAsOthersWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal.db")
	db, err := sql.Open("sqlite", "file:"+path+"?_txlock=immediate&_pragma=busy_timeout(0)&_pragma=journal_mode(wal)")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	crowded := database{DB: db, path: path}
	other, err := crowded.BeginTx(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := crowded.BeginTx(t.Context(), nil); err == nil {
		t.Fatal("a second writer began")
	}

	// The lock stays taken while the log changes, as it looks to a writer that always comes too late.
	const missedTurns = 3
	var waits int64
	tx, err := crowded.persist(func() (*sql.Tx, error) {
		waits++
		if err := os.Chtimes(path+"-wal", time.Time{}, time.Unix(waits, 0)); err != nil {
			return nil, err
		}
		if waits > missedTurns {
			if err := other.Rollback(); err != nil {
				return nil, err
			}
		}
		return db.BeginTx(t.Context(), nil)
	})
	if err != nil {
		t.Fatalf("it gave up: %v", err)
	}
	if err := tx.Rollback(); err != nil {
		t.Error(err)
	}
}
