// Package journal is the append-only record of everything that landrail does:
// one hash chain of entries in one SQLite file, shared by all its processes.
package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"modernc.org/sqlite"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
)

// version is the stored format, kept in SQLite's user_version.
const version = 1

// The other tables are indexes of the entries, written in the same transaction.
const schema = `
CREATE TABLE IF NOT EXISTS entries (
	seq     INTEGER PRIMARY KEY,
	subject TEXT NOT NULL,
	at      TEXT NOT NULL,
	kind    TEXT NOT NULL,
	body    TEXT NOT NULL,
	hash    TEXT NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS entries_by_subject ON entries (subject, seq);
CREATE TABLE IF NOT EXISTS runs (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	kind    TEXT NOT NULL,
	root    TEXT NOT NULL,
	title   TEXT NOT NULL,
	status  TEXT NOT NULL,
	code    TEXT NOT NULL,
	updated TEXT NOT NULL,

	name       TEXT NOT NULL DEFAULT '',
	name_words TEXT NOT NULL DEFAULT '',
	pinned     INTEGER NOT NULL DEFAULT 0,
	archived   INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE TABLE IF NOT EXISTS goals (
	id    INTEGER PRIMARY KEY,
	words TEXT NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS runs_in_history ON runs (archived, pinned, id);
CREATE INDEX IF NOT EXISTS runs_by_root ON runs (root, id);
CREATE INDEX IF NOT EXISTS runs_by_status ON runs (status, id);
CREATE TABLE IF NOT EXISTS workflows (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	kind    TEXT NOT NULL,
	root    TEXT NOT NULL,
	title   TEXT NOT NULL,
	status  TEXT NOT NULL,
	code    TEXT NOT NULL,
	updated TEXT NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS workflows_by_status ON workflows (status, id);
CREATE TABLE IF NOT EXISTS questions (
	id   TEXT PRIMARY KEY,
	run  TEXT NOT NULL,
	open INTEGER NOT NULL
) STRICT;
CREATE INDEX IF NOT EXISTS questions_by_run ON questions (run);
`

// A Journal is safe for concurrent use, also from several processes.
type Journal struct {
	db      database
	path    string
	written atomic.Bool
}

// useOFDLocks keeps SQLite's locks alive when unrelated code closes the same file.
var useOFDLocks = sync.OnceFunc(func() {
	_, _ = sqlite.OFDLocking(true) // only Linux has them; elsewhere POSIX locks serve
})

// Open opens the journal in dir, creating both if need be.
func Open(ctx context.Context, dir string) (*Journal, error) {
	useOFDLocks()
	path := filepath.Join(dir, "journal.db")
	err := errors.Join(
		privatefs.Dir(dir),
		privatefs.CheckFile(path),
		privatefs.CheckFile(path+"-wal"),
		privatefs.CheckFile(path+"-shm"),
	)
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(path); errors.Is(err, os.ErrNotExist) {
		if err := create(ctx, path); err != nil {
			return nil, explain("create", path, err)
		}
	}
	return open(ctx, path, writing())
}

// Peek opens the journal in dir for a short read that creates and changes no file.
func Peek(ctx context.Context, dir string) (*Journal, error) {
	useOFDLocks()
	path := filepath.Join(dir, "journal.db")
	err := errors.Join(privatefs.CheckFile(path), privatefs.CheckFile(path+"-wal"), privatefs.CheckFile(path+"-shm"))
	if err != nil {
		return nil, err
	}
	options := url.Values{"mode": {"ro"}, "readonly_shm": {"1"}, "_pragma": {busyTimeout}}
	// Without a log no one has it open, and an ordinary reader would create one.
	if _, err := os.Lstat(path + "-wal"); err != nil {
		options.Set("immutable", "1")
	}
	return open(ctx, path, options)
}

func open(ctx context.Context, path string, options url.Values) (*Journal, error) {
	db, err := connect(path, options)
	if err != nil {
		return nil, err
	}
	j := &Journal{db: database{DB: db, path: path}, path: path}
	if err := j.CheckFormat(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return j, nil
}

// CheckFormat refuses a journal whose format this landrail cannot read. Opening checks that too, but
// a newer landrail may upgrade the file while this one has it open.
func (j *Journal) CheckFormat(ctx context.Context) error {
	var stored int
	switch err := j.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&stored); {
	case err != nil:
		return explain("open", j.path, err)
	case stored > version:
		return fault.TooNew("%s has format %d, and this landrail reads up to %d", j.path, stored, version)
	case stored < 1:
		return damaged(j.path, "is empty or is not a journal")
	}
	return nil
}

// create builds the file aside and links it into place, so that processes
// which start together never see half a journal. SQLite gives its own files
// the mode of this one.
func create(ctx context.Context, path string) error {
	temp, err := os.CreateTemp(filepath.Dir(path), ".journal-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := temp.Close(); err != nil {
		return err
	}
	db, err := connect(temp.Name(), writing())
	if err != nil {
		return err
	}
	_, err = db.ExecContext(
		ctx,
		fmt.Sprintf("BEGIN; %s PRAGMA user_version = %d; COMMIT; PRAGMA journal_mode = WAL;", schema, version),
	)
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	if err := os.Link(temp.Name(), path); !errors.Is(err, os.ErrExist) {
		return err
	}
	return nil
}

const busyTimeout = "busy_timeout(30000)"

func writing() url.Values {
	return url.Values{"_txlock": {"immediate"}, "_pragma": {busyTimeout, "synchronous(FULL)"}}
}

func connect(path string, options url.Values) (*sql.DB, error) {
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// Close releases the file.
func (j *Journal) Close() error { return j.db.Close() }

func (j *Journal) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := j.db.BeginTx(ctx, nil)
	if err != nil {
		return explain("write", j.path, err)
	}
	if err := work(tx); err != nil {
		return errors.Join(explain("write", j.path, err), tx.Rollback())
	}
	if err := tx.Commit(); err != nil {
		return explain("write", j.path, err)
	}
	j.written.Store(true)
	return nil
}
