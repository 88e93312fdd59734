package journal

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
)

// A Link is a place in the chain. Its hash covers every entry up to there.
type Link struct {
	Seq  int64  `json:"seq"`
	Hash string `json:"hash"`
}

// Head returns the chain's end, which is zero for an empty journal.
func (j *Journal) Head(ctx context.Context) (head Link, err error) {
	err = j.db.QueryRowContext(ctx, "SELECT seq, hash FROM entries ORDER BY seq DESC LIMIT 1").
		Scan(&head.Seq, &head.Hash)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return head, explain("read", j.path, err)
}

// TakeWritten reports whether this Journal has recorded anything since Open, or since the last call.
func (j *Journal) TakeWritten() bool { return j.written.Swap(false) }

// Path is the journal's file.
func (j *Journal) Path() string { return j.path }

// Latest returns the last limit entries, or all for 0, oldest first and of one
// subject if that is not "". It checks nothing, so a broken journal can be looked at.
func (j *Journal) Latest(ctx context.Context, subject string, limit int) (entries []Entry, err error) {
	if limit == 0 {
		limit = -1
	}
	err = j.scan(ctx, func(entry Entry, _ string) error {
		entries = append(entries, entry)
		return nil
	}, "WHERE ?1 IN ('', subject) ORDER BY seq DESC LIMIT ?2", subject, limit)
	slices.Reverse(entries)
	return entries, err
}

// Check hashes the whole chain again, and requires it to pass through each of signed.
func (j *Journal) Check(ctx context.Context, signed []Link) (head Link, err error) {
	hashes := map[int64][]string{}
	for _, link := range signed {
		hashes[link.Seq] = append(hashes[link.Seq], link.Hash)
	}
	var sound int64 // the last entry that a checkpoint vouches for
	err = j.scan(ctx, func(entry Entry, stored string) error {
		switch {
		case entry.Seq != head.Seq+1:
			return broken("entry %d follows entry %d, so entries were removed or reordered", entry.Seq, head.Seq)
		case entry.hash(head.Hash) != stored:
			return broken("entry %d was edited, or moved from another place", entry.Seq)
		}
		head = Link{Seq: entry.Seq, Hash: stored}
		for _, hash := range hashes[head.Seq] {
			if hash != stored {
				return broken(
					"entries %d to %d are not the ones that were signed: some were changed or replaced, and the "+
						"chain hashed again",
					sound+1,
					head.Seq,
				)
			}
		}
		if len(hashes[head.Seq]) > 0 {
			sound = head.Seq
		}
		return nil
	}, "ORDER BY seq")
	if err != nil {
		return head, err
	}
	for _, link := range slices.Backward(signed) {
		if link.Seq > head.Seq {
			return head, broken(
				"the journal ends at entry %d, but entry %d was signed, so its end was removed",
				head.Seq,
				link.Seq,
			)
		}
	}
	return head, nil
}

func broken(format string, args ...any) error {
	return fault.New(fault.AuditBroken, format, args...).
		Then("restore journal.db and %s from one backup", checkpointFile)
}

func (j *Journal) scan(
	ctx context.Context,
	visit func(entry Entry, hash string) error,
	clause string,
	args ...any,
) error {
	rows, err := j.db.QueryContext(ctx, "SELECT seq, subject, at, kind, body, hash FROM entries "+clause, args...)
	if err != nil {
		return explain("read", j.path, err)
	}
	defer rows.Close()
	for rows.Next() {
		var entry Entry
		var at, hash string
		if err := rows.Scan(&entry.Seq, &entry.Subject, &at, &entry.Kind, &entry.Body, &hash); err != nil {
			return damaged(j.path, "has an entry that cannot be read: "+err.Error())
		}
		entry.At, _ = time.Parse(time.RFC3339Nano, at) // a time that is none fails the entry's hash
		if err := visit(entry, hash); err != nil {
			return err
		}
	}
	return explain("read", j.path, rows.Err())
}
