package land

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/proc"
)

func (t *transaction) receiptPath(from, to string) string {
	return filepath.Join(t.store, "applied", from+"-"+to)
}

func (t *transaction) readReceipt(from, to string) (receiptRecord, error) {
	done := receiptRecord{Version: formatVersion, Merged: map[string]string{}}
	_, err := readRecord(t.receiptPath(from, to), &done, &done.Version)
	return done, err
}

// Apply makes the change from one tree to another in the working files at the
// root, and leaves the index and every ref alone. A file that has moved on gets
// a three-way merge. Every file changes or none does; a second call changes
// nothing, and finishes an attempt that was killed.
func (r *Repo) Apply(ctx context.Context, fromTree, toTree string) error {
	if err := checkIDs(fromTree, toTree); err != nil {
		return err
	}
	return failed(r.inTransaction(ctx, func(t *transaction) error {
		t.applying = []string{fromTree, toTree}
		if err := t.recover(ctx); err != nil {
			return err
		}
		c, err := r.checkoutAt(ctx, r.root)
		if err != nil {
			return err
		}
		if err := cmp.Or(c.checkIdle(), c.awaitIndex(ctx)); err != nil {
			return err
		}
		return t.apply(ctx, c, fromTree, toTree)
	}), "apply the change")
}

func (t *transaction) apply(ctx context.Context, c checkout, from, to string) error {
	done, err := t.readReceipt(from, to)
	if err != nil {
		return err
	}
	files, err := t.planApply(ctx, c, from, to, done)
	if err != nil || len(files) == 0 {
		return err
	}
	_, head, err := t.head(ctx, c)
	if err != nil {
		return err
	}
	j := newJournal(c, head)
	if err := t.save(j); err != nil {
		return err
	}
	swaps, err := t.stage(ctx, j, to, files)
	if err != nil {
		return t.abandon(j, err)
	}
	merged := map[string]bool{}
	for _, f := range files {
		merged[f.path] = f.found != f.from
	}
	for _, s := range swaps {
		if merged[s.Path] {
			done.Merged[s.Path] = s.After
		}
	}
	if len(done.Merged) > 0 {
		err = writeRecord(t.receiptPath(from, to), done)
	}
	if err == nil {
		j.Swaps = swaps
		err = t.save(j)
	}
	if err == nil {
		err = t.swapIn(j)
	}
	if err != nil {
		return t.abandon(j, err)
	}
	return t.close(j)
}

// planApply returns the files to write or remove, a merged one with its result as to.
func (t *transaction) planApply(ctx context.Context, c checkout, from, to string, done receiptRecord) ([]file, error) {
	changes, err := t.changes(ctx, from, to)
	if err != nil {
		return nil, err
	}
	files, err := t.survey(ctx, c, from, to, changes)
	if err != nil {
		return nil, err
	}
	for i, f := range files {
		switch {
		case f.found == f.from:
		case f.print != "" && done.Merged[f.path] == f.print:
			files[i].to = f.found
		default:
			files[i].to, err = t.merge(ctx, c, f)
			if err != nil {
				return nil, err
			}
		}
	}
	files = slices.DeleteFunc(files, func(f file) bool { return f.found == f.to })
	return files, c.checkRoom(files)
}

// merge combines the user's and the change's edits to one file, as git stores it.
func (t *transaction) merge(ctx context.Context, c checkout, f file) (entry, error) {
	if f.opaque || !f.from.regular() || !f.found.regular() || !f.to.regular() {
		return absent, c.overwrite(f)
	}
	merged := f.found
	if f.to.mode != f.from.mode {
		merged.mode = f.to.mode
	}
	switch {
	case f.to.id == f.from.id, f.to.id == f.found.id:
		return merged, nil
	case f.found.id == f.from.id:
		return entry{mode: merged.mode, id: f.to.id}, nil
	}
	draft := t.draft(c.Dir)
	for name, version := range map[string]entry{"ours": f.found, "base": f.from, "theirs": f.to} {
		out, err := os.OpenFile(t.temp(name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return absent, err
		}
		if err := errors.Join(draft.Stream(ctx, out, "cat-file", "blob", version.id), out.Close()); err != nil {
			return absent, err
		}
	}
	err := draft.Run(ctx, "merge-file", "-q", t.temp("ours"), t.temp("base"), t.temp("theirs"))
	if proc.ExitCode(err) > 0 { // the number of conflicts, or 255 for a binary file
		return absent, c.conflict("the change conflicts with edits made to %q since the run began", f.path)
	} else if err != nil {
		return absent, err
	}
	merged.id, err = draft.Line(ctx, "hash-object", "-w", "--no-filters", t.temp("ours"))
	return merged, err
}
