package journal

import (
	"context"
	"database/sql"
	"errors"
)

// SubjectsSince lists the subjects that have an entry after a link. passes is false if the chain does not
// go through that link, as when the link is another journal's, or this one was restored from a backup.
func (j *Journal) SubjectsSince(ctx context.Context, link Link) (subjects []string, passes bool, err error) {
	var hash string
	err = j.db.QueryRowContext(ctx, "SELECT hash FROM entries WHERE seq = ?", link.Seq).Scan(&hash)
	if errors.Is(err, sql.ErrNoRows) || err == nil && hash != link.Hash {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, explain("read", j.path, err)
	}
	// The plus keeps SQLite from scanning the whole index of subjects.
	rows, err := j.db.QueryContext(ctx, "SELECT DISTINCT +subject FROM entries WHERE seq > ?", link.Seq)
	if err != nil {
		return nil, false, explain("read", j.path, err)
	}
	defer rows.Close()
	for rows.Next() {
		var subject string
		if err := rows.Scan(&subject); err != nil {
			return nil, false, explain("read", j.path, err)
		}
		subjects = append(subjects, subject)
	}
	return subjects, true, explain("read", j.path, rows.Err())
}
