package journal

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
)

// A Record is what a caller appends.
type Record struct {
	Kind string
	Body []byte // JSON
}

// An Entry is a record at its place in the chain.
type Entry struct {
	Seq     int64
	Subject string // a run's number, or a name that begins with a letter
	At      time.Time
	Record
}

// hash chains an entry to the one before it; the first follows "".
func (e Entry) hash(previous string) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%s\n%d\n%s\n%s\n%s\n", previous, e.Seq, e.Subject, stamp(e.At), e.Kind)
	sum.Write(e.Body)
	return hex.EncodeToString(sum.Sum(nil))
}

func stamp(at time.Time) string { return at.UTC().Format(time.RFC3339Nano) }

// Append adds a record about a subject that is not a run.
func (j *Journal) Append(ctx context.Context, subject string, record Record) error {
	return j.transact(ctx, func(tx *sql.Tx) error { return appendEntry(ctx, tx, subject, record) })
}

func appendEntry(ctx context.Context, tx *sql.Tx, subject string, record Record) error {
	entry, previous := Entry{Subject: subject, At: time.Now(), Record: record}, ""
	err := tx.QueryRowContext(ctx, "SELECT seq, hash FROM entries ORDER BY seq DESC LIMIT 1").
		Scan(&entry.Seq, &previous)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	entry.Seq++
	_, err = tx.ExecContext(ctx, "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)",
		entry.Seq, subject, stamp(entry.At), entry.Kind, string(entry.Body), entry.hash(previous))
	return err
}

// Entries returns a subject's entries, oldest first. It checks each against
// its predecessor in the chain, so nothing is decided on an edited entry.
func (j *Journal) Entries(ctx context.Context, subject string) ([]Entry, error) {
	return j.checked(ctx, subject, "ORDER BY e.seq")
}

// Last is the last of Entries, or zero if there is none.
func (j *Journal) Last(ctx context.Context, subject string) (Entry, error) {
	entries, err := j.checked(ctx, subject, "ORDER BY e.seq DESC LIMIT 1")
	if len(entries) == 0 {
		return Entry{}, err
	}
	return entries[0], err
}

func (j *Journal) checked(ctx context.Context, subject, order string) ([]Entry, error) {
	rows, err := j.db.QueryContext(ctx, `
		SELECT e.seq, e.at, e.kind, e.body, e.hash, coalesce(p.hash, '')
		FROM entries e LEFT JOIN entries p ON p.seq = e.seq - 1
		WHERE e.subject = ? `+order, subject)
	if err != nil {
		return nil, explain("read", j.path, err)
	}
	defer rows.Close()
	var entries []Entry
	for rows.Next() {
		entry := Entry{Subject: subject}
		var at, hash, previous string
		if err := rows.Scan(&entry.Seq, &at, &entry.Kind, &entry.Body, &hash, &previous); err != nil {
			return nil, damaged(j.path, "has an entry that cannot be read: "+err.Error())
		}
		entry.At, err = time.Parse(time.RFC3339Nano, at)
		if err != nil || entry.hash(previous) != hash {
			return nil, fault.New(fault.AuditBroken,
				"journal entry %d, or the one before it, was changed after it was written", entry.Seq).
				Then("restore journal.db from a backup")
		}
		entries = append(entries, entry)
	}
	return entries, explain("read", j.path, rows.Err())
}
