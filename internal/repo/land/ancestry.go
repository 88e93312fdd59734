package land

import "context"

// Contains reports whether commit is tip or one of its ancestors. It is false if either is "".
func (r *Repo) Contains(ctx context.Context, tip, commit string) (bool, error) {
	if tip == "" || commit == "" {
		return false, nil
	}
	if err := checkIDs(tip, commit); err != nil {
		return false, err
	}
	found, err := r.contains(ctx, tip, commit)
	return found, failed(err, "compare %.7s with %.7s", tip, commit)
}
