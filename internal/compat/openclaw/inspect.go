package openclaw

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
)

// DefaultLimit is how many rows a Query gives unless it says.
const DefaultLimit = 20

// A Query chooses rows of the scheduler's database. Only DB is required.
type Query struct {
	DB       string
	Entity   string // jobs, runs, queue or approvals
	Fields   []string
	Limit    int
	Sanitize string // none or basic
}

// A Listing holds rows, newest first.
type Listing struct {
	Target string `json:"target"`
	Entity string `json:"entity"`
	Count  int    `json:"count"`
	Items  []Row  `json:"items"`
	// Brief are the columns for a table: those that were asked for, or else a few.
	Brief []string `json:"-"`
}

type entity struct{ table, since, brief string }

// Inspect reads the database, and never writes to it.
func Inspect(ctx context.Context, q Query) (*Listing, error) {
	const help = "landrail task inspect --help"
	listing := &Listing{Target: Target, Entity: cmp.Or(q.Entity, "jobs"), Items: []Row{}}
	of, known := map[string]entity{
		"jobs": {
			table: "jobs",
			since: "created_at",
			brief: "id name enabled schedule_cron next_run_at last_status",
		},
		"runs": {table: "runs", since: "started_at", brief: "id job_id status started_at duration_ms"},
		"queue": {
			table: "job_dispatch_queue",
			since: "created_at",
			brief: "id job_id dispatch_kind status scheduled_for",
		},
		"approvals": {table: "approvals", since: "requested_at", brief: "id job_id status requested_at"},
	}[listing.Entity]
	switch {
	case !known:
		return nil, fault.New(fault.Usage, "%.80q is none of jobs, runs, queue and approvals", q.Entity).Then(help)
	case q.Sanitize != "" && q.Sanitize != "none" && q.Sanitize != "basic":
		return nil, fault.New(fault.Usage, "sanitize is none or basic, not %.80q", q.Sanitize).Then(help)
	case q.Limit < 1:
		return nil, fault.New(fault.Usage, "the limit must be 1 or more").Then(help)
	case q.DB == "":
		return nil, fault.New(fault.Usage, "no database was named").Then("add --db FILE, or set AGENTCLI_SCHEDULER_DB")
	}
	columns, rows, err := read(
		ctx,
		q.DB,
		"SELECT * FROM "+of.table+" ORDER BY "+of.since+" DESC, rowid DESC LIMIT ?",
		q.Limit,
	)
	if err != nil {
		return nil, cmp.Or[error](
			ctx.Err(),
			fault.New(fault.InvalidInput, "cannot read the scheduler's %s: %w", listing.Entity, err).
				Then("name its database with --db FILE"),
		)
	}
	missing := func(column string) bool { return !slices.Contains(columns, column) }
	if i := slices.IndexFunc(q.Fields, missing); i >= 0 {
		return nil, fault.New(fault.Usage,
			"%s have no field %.80q, only %s", listing.Entity, q.Fields[i], strings.Join(columns, ", ")).
			Then(help)
	}
	listing.Brief = q.Fields
	if len(q.Fields) == 0 {
		listing.Brief, q.Fields = slices.DeleteFunc(strings.Fields(of.brief), missing), columns
	}
	for _, values := range rows {
		item := Row{}
		for _, column := range q.Fields {
			item[column] = values[slices.Index(columns, column)]
			if text, ok := item[column].(string); ok && q.Sanitize == "basic" {
				item[column] = sanitize(text)
			}
		}
		listing.Items = append(listing.Items, item)
	}
	listing.Count = len(listing.Items)
	return listing, nil
}

// sanitize also breaks code fences with a word joiner, so that the text cannot close one in a prompt.
func sanitize(text string) string {
	text = safetext.Text(text)
	for strings.Contains(text, "```") { // a longer run leaves a fence after one pass
		text = strings.ReplaceAll(text, "```", "``\u2060`")
	}
	return text
}

func read(ctx context.Context, path, query string, limit int) (columns []string, all [][]any, err error) {
	if info, err := os.Stat(path); err != nil {
		return nil, nil, err
	} else if !info.Mode().IsRegular() {
		return nil, nil, errors.New(path + " is not a file")
	}
	options := url.Values{"mode": {"ro"}, "_pragma": {"busy_timeout(10000)"}}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options.Encode()}).String())
	if err != nil {
		return nil, nil, err
	}
	defer db.Close()
	rows, err := db.QueryContext(ctx, query, limit)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	if columns, err = rows.Columns(); err != nil {
		return nil, nil, err
	}
	for rows.Next() {
		values, into := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			into[i] = &values[i]
		}
		if err := rows.Scan(into...); err != nil {
			return nil, nil, err
		}
		all = append(all, values)
	}
	return columns, all, rows.Err()
}
