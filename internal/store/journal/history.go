package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Marks are what a person changes about a run's place in the history. A nil field stays as it is.
type Marks struct {
	// Name replaces the title in lists; "" brings the title back.
	Name   *string `json:"name,omitempty"`
	Pinned *bool   `json:"pinned,omitempty"`
	// Archived lasts until the run's status changes.
	Archived *bool `json:"archived,omitempty"`
}

// Mark records marks for runs, all or none. They have a subject of their own,
// since no decider reads them and the run's holder need not be asked.
func (j *Journal) Mark(ctx context.Context, marks Marks, ids ...string) error {
	body, err := json.Marshal(marks)
	if err != nil {
		return err
	}
	var words *string
	if marks.Name != nil {
		words = new(searchable(*marks.Name))
	}
	return j.transact(ctx, func(tx *sql.Tx) error {
		for _, id := range ids {
			if err := appendEntry(ctx, tx, "marks/"+id, Record{Kind: "marked", Body: body}); err != nil {
				return err
			}
			_, err := tx.ExecContext(
				ctx,
				`UPDATE runs SET name = coalesce(?, name), name_words = coalesce(?, name_words),
				pinned = coalesce(?, pinned), archived = coalesce(?, archived) WHERE id = ?`,
				marks.Name,
				words,
				marks.Pinned,
				marks.Archived,
				id,
			)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// A Page is a part of the history, which has pinned runs first and then the newest.
type Page struct {
	// Search holds words that must each be a run's number, or part of its goal,
	// name, status, code or repository's name.
	Search string
	// Archived chooses the archived runs in place of the others.
	Archived bool
	// Before is the last run of the page above.
	Before string
}

// clause returns the page's conditions and order.
func (p Page) clause() (clause string, args []any) {
	clause, args = " AND archived = ?", []any{p.Archived}
	if p.Before != "" {
		clause += " AND (pinned, id) < (SELECT pinned, id FROM runs WHERE id = ?)"
		args = append(args, p.Before)
	}
	for word := range strings.FieldsSeq(searchable(p.Search)) {
		clause += ` AND (CAST(id AS TEXT) = ? OR instr(name_words || ' ' || status || ' ' || code || ' ' ||` +
			` (SELECT words FROM goals WHERE goals.id = runs.id), ?))`
		args = append(args, strings.TrimPrefix(word, "#"), word)
	}
	return clause + " ORDER BY pinned DESC, id DESC", args
}

func indexGoal(ctx context.Context, tx *sql.Tx, id string, run Summary) error {
	_, err := tx.ExecContext(
		ctx,
		"INSERT INTO goals VALUES (?, ?)",
		id,
		searchable(filepath.Base(run.Root)+"\n"+run.Goal),
	)
	return err
}

// searchable evens out case and Unicode forms, which SQLite does for ASCII alone.
func searchable(text string) string { return strings.ToLower(strings.ToUpper(norm.NFKC.String(text))) }
