package workspace

import "context"

// WithFiles returns tree with regular files of the given contents, by path. No ref keeps the result.
func (r *Repo) WithFiles(ctx context.Context, tree string, files map[string]string) (string, error) {
	if err := checkIDs(tree); err != nil {
		return "", err
	}
	var entries []entry
	for path, content := range files {
		id, err := writeObject(ctx, r.store, "blob", content)
		if err != nil {
			return "", err
		}
		entries = append(entries, entry{Path: path, Mode: "100644", ID: id})
	}
	return r.edit(ctx, tree, entries)
}
