package journal

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/landrail/landrail/internal/base/suspended"
)

// A database relieves a suspended landrail of its locks whenever SQLite may wait for them. Readers wait
// too: for a process that is recovering the log, or that is folding it into the file as it closes.
type database struct {
	*sql.DB
	path string
}

func lockedFiles(path string) []string { return []string{path, path + "-shm"} }

func (d database) relieve() (done func()) {
	return suspended.RelieveWhenStill(d.lastWrite, lockedFiles(d.path)...)
}

func (d database) BeginTx(ctx context.Context, options *sql.TxOptions) (*sql.Tx, error) {
	defer d.relieve()()
	return d.persist(func() (*sql.Tx, error) { return d.DB.BeginTx(ctx, options) })
}

// persist gives up only if no one wrote during a whole wait. SQLite does not serve writers in order, so among many
// on a busy machine, one can miss its turn for longer than that although nothing is stuck.
func (d database) persist(begin func() (*sql.Tx, error)) (*sql.Tx, error) {
	for {
		before := d.lastWrite()
		tx, err := begin()
		failure, ok := errors.AsType[*sqlite.Error](err)
		if !ok || failure.Code() != sqlite3.SQLITE_BUSY || d.lastWrite().Equal(before) {
			return tx, err
		}
	}
}

// lastWrite is when any process last wrote to the log, or zero if there is none.
func (d database) lastWrite() time.Time {
	info, err := os.Stat(d.path + "-wal")
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (d database) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	defer d.relieve()()
	return d.DB.QueryContext(ctx, query, args...)
}

func (d database) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	defer d.relieve()()
	return d.DB.QueryRowContext(ctx, query, args...)
}
