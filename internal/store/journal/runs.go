package journal

import (
	"cmp"
	"context"
	"database/sql"
	"strconv"
	"strings"
	"time"
)

// A Summary is a run's row in the index: enough to list it without reading it.
type Summary struct {
	ID      string    `json:"id"`
	Kind    string    `json:"kind"`
	Root    string    `json:"repository"`
	Title   string    `json:"title"`
	Status  string    `json:"state"`
	Code    string    `json:"code,omitempty"`
	Updated time.Time `json:"updated"`

	// Name is the person's own, and then also the Title.
	Name     string `json:"name,omitempty"`
	Pinned   bool   `json:"pinned,omitempty"`
	Archived bool   `json:"archived,omitempty"`
	// Assurance is how much the checks prove, for a run that is ready, waiting or accepted. The index does not hold it.
	Assurance string `json:"assurance,omitempty"`
	// On is the run that this one stands on, for a run that is ready, waiting or accepted.
	On string `json:"on,omitempty"`
	// Goal is given to StartRuns for searches, and is not read back.
	Goal string `json:"-"`
}

// An Index lists the runs of one decider. Its value is what their ids begin with.
type Index string

// The indexes: of agents' runs, and of manifests' workflows.
const (
	RunIndex      Index = ""
	WorkflowIndex Index = "t"
)

// Has reports whether id has the form of this index's.
func (x Index) Has(id string) bool {
	number, prefixed := strings.CutPrefix(id, string(x))
	return prefixed && number != "" && strings.Trim(number, "0123456789") == ""
}

func (x Index) table() string {
	if x == WorkflowIndex {
		return "workflows"
	}
	return "runs"
}

// StartRuns gives n runs the next numbers and appends their first records: all, or none.
// first makes each record from those numbers, before any other process can see the runs.
func (j *Journal) StartRuns(
	ctx context.Context,
	index Index,
	summary Summary,
	n int,
	first func(ids []string, i int) (Record, error),
) error {
	return j.transact(ctx, func(tx *sql.Tx) error {
		ids := make([]string, n)
		for i := range ids {
			var id string
			err := tx.QueryRowContext(ctx, "INSERT INTO "+index.table()+" (kind, root, title, status, code, updated) "+
				"VALUES (?, ?, ?, ?, '', ?) RETURNING id",
				summary.Kind, summary.Root, summary.Title, summary.Status, stamp(time.Now())).
				Scan(&id)
			if err == nil && index == RunIndex {
				err = indexGoal(ctx, tx, id, summary)
			}
			if err != nil {
				return err
			}
			ids[i] = string(index) + id
		}
		for i, id := range ids {
			record, err := first(ids, i)
			if err != nil {
				return err
			}
			if err := appendEntry(ctx, tx, id, record); err != nil {
				return err
			}
		}
		return nil
	})
}

// AppendToRun adds records, all or none, and notes the status and code that they lead to.
func (j *Journal) AppendToRun(ctx context.Context, index Index, id, status, code string, records ...Record) error {
	return j.transact(ctx, func(tx *sql.Tx) error {
		for _, record := range records {
			if err := appendEntry(ctx, tx, id, record); err != nil {
				return err
			}
		}
		columns := "status = ?1, code = ?2, updated = ?3"
		if index == RunIndex {
			columns += ", archived = archived AND status = ?1"
		}
		_, err := tx.ExecContext(ctx, "UPDATE "+index.table()+" SET "+columns+" WHERE id = ?4",
			status, code, stamp(time.Now()), strings.TrimPrefix(id, string(index)))
		return err
	})
}

// A Filter chooses runs. A zero field chooses all.
type Filter struct {
	Index    Index
	ID       string
	Root     string
	Statuses []string
	Limit    int
	// After chooses the runs that began after the one with this id.
	After string
	// Page, if set, chooses and orders agents' runs as the history does.
	Page *Page
}

// Runs lists the runs that match, newest first.
func (j *Journal) Runs(ctx context.Context, filter Filter) ([]Summary, error) {
	marks := "name, pinned, archived"
	if filter.Index == WorkflowIndex {
		marks = "'', false, false"
	}
	query := "SELECT id, kind, root, title, status, code, updated, " + marks + " FROM " + filter.Index.table() +
		" WHERE true"
	args := []any{}
	if filter.ID != "" {
		query, args = query+" AND id = ?", append(args, strings.TrimPrefix(filter.ID, string(filter.Index)))
	}
	if filter.After != "" {
		query, args = query+" AND id > ?", append(args, strings.TrimPrefix(filter.After, string(filter.Index)))
	}
	if filter.Root != "" {
		query, args = query+" AND root = ?", append(args, filter.Root)
	}
	if n := len(filter.Statuses); n > 0 {
		query += " AND status IN (?" + strings.Repeat(", ?", n-1) + ")"
		for _, status := range filter.Statuses {
			args = append(args, status)
		}
	}
	if filter.Page == nil {
		query += " ORDER BY id DESC"
	} else {
		clause, more := filter.Page.clause()
		query, args = query+clause, append(args, more...)
	}
	if filter.Limit > 0 {
		query += " LIMIT " + strconv.Itoa(filter.Limit)
	}
	rows, err := j.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, explain("read", j.path, err)
	}
	defer rows.Close()
	runs := []Summary{}
	for rows.Next() {
		var run Summary
		var updated string
		err := rows.Scan(
			&run.ID,
			&run.Kind,
			&run.Root,
			&run.Title,
			&run.Status,
			&run.Code,
			&updated,
			&run.Name,
			&run.Pinned,
			&run.Archived,
		)
		if err != nil {
			return nil, explain("read", j.path, err)
		}
		run.Updated, err = time.Parse(time.RFC3339Nano, updated)
		if err != nil {
			return nil, explain("read", j.path, err)
		}
		run.ID, run.Title = string(filter.Index)+run.ID, cmp.Or(run.Name, run.Title)
		runs = append(runs, run)
	}
	return runs, explain("read", j.path, rows.Err())
}
