package journal

import "context"

// Roots lists the repositories that have had a run, in order of their paths.
func (j *Journal) Roots(ctx context.Context) (roots []string, err error) {
	rows, err := j.db.QueryContext(ctx, "SELECT DISTINCT root FROM runs ORDER BY root")
	if err != nil {
		return nil, explain("read", j.path, err)
	}
	defer rows.Close()
	for rows.Next() {
		var root string
		if err := rows.Scan(&root); err != nil {
			return nil, explain("read", j.path, err)
		}
		roots = append(roots, root)
	}
	return roots, explain("read", j.path, rows.Err())
}
