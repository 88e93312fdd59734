package journal

import (
	"context"
	"database/sql"
)

// AppendAfter adds a record only if the subject's last entry is still the one
// numbered last, 0 for none. Of all who try, in any process, only the first gets true.
func (j *Journal) AppendAfter(ctx context.Context, subject string, last int64, record Record) (first bool, err error) {
	err = j.transact(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx,
			"SELECT coalesce(max(seq), 0) = ? FROM entries WHERE subject = ?", last, subject).
			Scan(&first)
		if err != nil || !first {
			return err
		}
		return appendEntry(ctx, tx, subject, record)
	})
	return first && err == nil, err
}

// SubjectsUnder lists the subjects that begin with prefix and a slash.
func (j *Journal) SubjectsUnder(ctx context.Context, prefix string) (subjects []string, err error) {
	rows, err := j.db.QueryContext(
		ctx,
		"SELECT DISTINCT subject FROM entries WHERE subject >= ?1 || '/' AND subject < ?1 || '0'",
		prefix,
	) // 0 follows the slash
	if err != nil {
		return nil, explain("read", j.path, err)
	}
	defer rows.Close()
	for rows.Next() {
		var subject string
		if err := rows.Scan(&subject); err != nil {
			return nil, explain("read", j.path, err)
		}
		subjects = append(subjects, subject)
	}
	return subjects, explain("read", j.path, rows.Err())
}
