package journal

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/landrail/landrail/internal/base/fault"
)

const (
	movesSubject = "moves"
	movedKind    = "repo.moved"
)

type move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Move records that the runs of the checkout at from now belong to the one at to.
func (j *Journal) Move(ctx context.Context, from, to string) error {
	body, err := json.Marshal(move{From: from, To: to})
	if err != nil {
		return err
	}
	return j.transact(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "UPDATE runs SET root = ? WHERE root = ?", to, from); err != nil {
			return err
		}
		return appendEntry(ctx, tx, movesSubject, Record{Kind: movedKind, Body: body})
	})
}

// Whereabouts returns where the checkout is now that was at root when the entry seq was written.
func (j *Journal) Whereabouts(ctx context.Context, root string, seq int64) (string, error) {
	entries, err := j.Entries(ctx, movesSubject)
	for _, entry := range entries {
		var moved move
		if entry.Kind != movedKind || json.Unmarshal(entry.Body, &moved) != nil {
			return "", fault.TooNew("the journal has an entry (%q) from a newer landrail", entry.Kind)
		}
		if entry.Seq > seq && moved.From == root {
			root = moved.To
		}
	}
	return root, err
}
