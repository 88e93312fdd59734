package journal

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAWriterWaitsForAsLongAsOthersWrite(t *testing.T) {
	const wait = 500 * time.Millisecond
	path := filepath.Join(t.TempDir(), "journal.db")
	db, err := sql.Open("sqlite", "file:"+path+"?_txlock=immediate&_pragma=busy_timeout(500)&_pragma=journal_mode(wal)")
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
	go func() {
		for start := time.Now(); time.Since(start) < 2*wait; time.Sleep(time.Millisecond) {
			_ = os.Chtimes(path+"-wal", time.Now(), time.Now())
		}
		_ = other.Rollback()
	}()
	tx, err := crowded.BeginTx(t.Context(), nil)
	if err != nil {
		t.Fatalf("it gave up: %v", err)
	}
	if err := tx.Rollback(); err != nil {
		t.Error(err)
	}
}
