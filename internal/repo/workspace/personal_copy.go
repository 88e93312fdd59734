package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/repo"
)

// A PersonalCopy is the folder in which the person edits one run's candidate.
// It is in no pool, because an editor may stay open on it for as long as it likes.
// Only the run's holder may change it.
type PersonalCopy struct {
	dir string
}

// PersonalCopyIn returns the copy that belongs in a run's folder. It need not exist.
func PersonalCopyIn(runDir string) PersonalCopy {
	return PersonalCopy{dir: filepath.Join(runDir, "open")}
}

// Files is the folder that the person edits.
func (c PersonalCopy) Files() string { return filepath.Join(c.dir, "work") }

// copyState says which tree the files stood for when they were last read or written.
type copyState struct {
	Base  repo.Base
	View  repo.View
	Given split
	Stamp string
}

func (c PersonalCopy) record() string { return filepath.Join(c.dir, "record") }

// Edited reports whether the files may have been written since they were last read.
func (c PersonalCopy) Edited() bool {
	last, err := loadCopyState(c.record())
	return isFolder(c.Files()) && (err != nil || last.Stamp != "" && last.Stamp != c.stamp())
}

// stamp is a digest of each file's name, mode, size and time.
func (c PersonalCopy) stamp() string {
	sum := sha256.New()
	// What cannot be read is left out, and so changes the digest.
	_ = fs.WalkDir(os.DirFS(c.Files()), ".", func(name string, found fs.DirEntry, err error) error {
		if err != nil || found.IsDir() || name == ".git" {
			return nil
		}
		if info, err := found.Info(); err == nil {
			fmt.Fprintf(sum, "%q %v %d %d\n", name, info.Mode(), info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Remove deletes the copy, and returns its size.
func (c PersonalCopy) Remove(remover privatefs.Remover) (int64, error) { return remover.Remove(c.dir) }

// FillCopy brings the copy's files to tree. Any edits must have been taken first.
// Files that are in no tree, such as ignored ones, stay.
func (r *Repo) FillCopy(
	ctx context.Context,
	c PersonalCopy,
	run string,
	base repo.Base,
	view repo.View,
	tree string,
) error {
	slot, err := r.newSlot(ctx, c.dir, run, base, view)
	if err != nil {
		return err
	}
	parts, err := slot.split(ctx, tree)
	if err != nil {
		return err
	}
	last, err := loadCopyState(c.record())
	if err != nil {
		return err
	}
	if !slot.work.intact() {
		last = copyState{}
	}
	moved := last.Given.Visible != parts.Visible
	if moved {
		// With no record, a move that is cut short is not taken for an edit.
		if err := errors.Join(privatefs.Dir(c.dir), os.RemoveAll(c.record())); err != nil {
			return err
		}
		if err := slot.work.move(ctx, last.Given.Visible, parts.Visible, nil, restoring); err != nil {
			return err
		}
		last.Stamp = c.stamp()
	}
	err = save(c.record(), recordCopyState(copyState{Base: base, View: view, Given: parts, Stamp: last.Stamp}))
	if err != nil {
		return err
	}
	return slot.offerGit(ctx, c, parts.Visible, moved)
}

// TakeCopy returns the candidate with the person's edits. Where those conflict with
// a candidate that has changed since, they come back as an aside. The caller calls
// taken once the result is recorded; until then the same edits are returned again.
func (r *Repo) TakeCopy(
	ctx context.Context,
	c PersonalCopy,
	run, candidate string,
) (_ Snapshot, taken func() error, err error) {
	ctx, cancel := awake.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	last, err := loadCopyState(c.record())
	if err != nil {
		return Snapshot{}, nil, err
	}
	slot, err := r.newSlot(ctx, c.dir, run, last.Base, last.View)
	if err != nil {
		return Snapshot{}, nil, err
	}
	slot.state = workState{Run: run, Base: last.Base, View: last.View, Given: last.Given}
	slot.state.Ignores, err = r.userIgnores(ctx)
	if err != nil {
		return Snapshot{}, nil, err
	}
	next := last
	next.Stamp = c.stamp() // first, so that a write from now on counts as another edit
	var saved Snapshot
	next.Given, saved.Dropped, _, err = slot.writeTree(ctx)
	if err != nil {
		return Snapshot{}, nil, err
	}
	saved.Tree = next.Given.Full
	if err := r.keep("runs/"+run, saved.Tree); err != nil {
		return Snapshot{}, nil, err
	}
	taken = func() error { return save(c.record(), recordCopyState(next)) }
	if last.Given.Full == candidate {
		return saved, taken, r.forgetEdits(run)
	}
	merged, conflicts, err := r.merge(ctx, run, last.Given.Full, saved.Tree, candidate)
	if len(conflicts) > 0 {
		saved.Asides = append(saved.Asides, repo.Aside{Kind: repo.AsideConflict, Tree: saved.Tree, Paths: conflicts})
		merged = candidate
	}
	saved.Tree = merged
	return saved, taken, err
}
