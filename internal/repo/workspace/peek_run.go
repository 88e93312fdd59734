package workspace

import "context"

// peekAttempts is how often PeekRun tries, since a file may vanish while it is read.
const peekAttempts = 4

// PeekRun is [Slot.Peek] for a process that does not hold the run's slot.
// It reports false if no checkout has unsaved edits of the run.
func (r *Repo) PeekRun(ctx context.Context, run string) (tree string, found bool, err error) {
	if err := checkRun(run); err != nil {
		return "", false, err
	}
	for _, dir := range r.slotsOf(run) {
		for range peekAttempts {
			if tree, found, err = r.peekSlot(ctx, dir, run); err == nil {
				break
			}
		}
		if found || err != nil {
			break
		}
	}
	return tree, found, err
}

func (r *Repo) peekSlot(ctx context.Context, dir, run string) (tree string, found bool, err error) {
	record := r.checkout(dir, "work").record()
	before, err := loadWorkState(record)
	if err != nil || !before.Unsaved || before.Run != run {
		return "", false, err
	}
	slot, err := r.newSlot(ctx, dir, run, before.Base, before.View)
	if err != nil {
		return "", false, err
	}
	slot.state = before
	tree, err = slot.Peek(ctx)
	// Meanwhile the edits may have been saved, and the checkout given to another call or run.
	after, recordErr := loadWorkState(record)
	if recordErr != nil || !after.Unsaved || after.Run != run || !after.IndexTime.Equal(before.IndexTime) {
		return "", false, recordErr
	}
	return tree, err == nil, err
}
