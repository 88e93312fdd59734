package journal

import (
	"context"
	"database/sql"

	"github.com/landrail/landrail/internal/base/suspended"
)

// A database relieves a suspended landrail of its locks whenever SQLite may wait for them. Readers wait
// too: for a process that is recovering the log, or that is folding it into the file as it closes.
type database struct {
	*sql.DB
	path string
}

func lockedFiles(path string) []string { return []string{path, path + "-shm"} }

func (d database) BeginTx(ctx context.Context, options *sql.TxOptions) (*sql.Tx, error) {
	defer suspended.Relieve(lockedFiles(d.path)...)()
	return d.DB.BeginTx(ctx, options)
}

func (d database) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	defer suspended.Relieve(lockedFiles(d.path)...)()
	return d.DB.QueryContext(ctx, query, args...)
}

func (d database) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	defer suspended.Relieve(lockedFiles(d.path)...)()
	return d.DB.QueryRowContext(ctx, query, args...)
}
