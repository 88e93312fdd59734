package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/fault"
	"github.com/landrail/landrail/internal/git"
)

const (
	// saveTimeout bounds one snapshot.
	saveTimeout = 5 * time.Minute
	// maxDropped bounds Snapshot.Dropped.
	maxDropped = 200
)

// A Snapshot is the implementer's work as a full tree.
type Snapshot struct {
	Tree string `json:"tree"`
	// Dropped lists, up to 200, the writes that are not in Tree although no
	// ignore rule explains it: to excluded paths, nested repositories and
	// submodules, and under names that git refuses.
	Dropped []string `json:"dropped,omitempty"`
	// Asides is all the work that now lies outside Tree.
	Asides []Aside `json:"asides,omitempty"`
}

// Snapshot saves the work checkout as a tree, which is kept for the run before
// it returns. Every process of the implementer must be dead. Since a stop must
// not lose edits, it goes on when ctx ends, under a time limit of its own.
// After a fault.SaveFailed the files stay where they are.
func (s *Slot) Snapshot(ctx context.Context) (Snapshot, error) {
	if !s.lock.Locked() {
		return Snapshot{}, errReleased
	}
	if s.state.Run != s.run {
		return Snapshot{}, errors.New("snapshot of a slot that the run has not worked in")
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	snapshot, err := s.snapshot(ctx)
	if err != nil {
		return Snapshot{}, fault.New(fault.SaveFailed, "cannot save the edits of run %s, which stay in %s: %w", s.run, s.work.dir, err).
			Then("landrail resume %s", s.run)
	}
	return snapshot, nil
}

func (s *Slot) snapshot(ctx context.Context) (Snapshot, error) {
	// The index is only a cache, and a power cut can tear it.
	if !s.work.intact() || s.stage(ctx) != nil {
		if err := s.work.reindex(ctx, s.state.Given.Visible); err != nil {
			return Snapshot{}, err
		}
		if err := s.stage(ctx); err != nil {
			return Snapshot{}, err
		}
	}
	visible, err := s.work.git.Line(ctx, "write-tree")
	if err != nil {
		return Snapshot{}, err
	}
	saved := s.state.Given
	var unheld []string
	if visible != saved.Visible {
		saved.Visible = visible
		if saved.Full, unheld, err = s.dresser().restore(ctx, s.state.Given, visible); err != nil {
			return Snapshot{}, err
		}
	}
	dropped := union(s.state.Left.Dropped, unheld)
	snapshot := Snapshot{Tree: saved.Full, Dropped: slices.Clone(dropped[:min(len(dropped), maxDropped)])}
	if err := s.repo.keep("runs/"+s.run, saved.Full); err != nil {
		return Snapshot{}, err
	}
	if saved.Full == s.state.Given.Full && len(dropped) == 0 {
		err = s.repo.forgetEdits(s.run)
	} else {
		err = save(s.repo.editsFile(s.run), snapshot)
	}
	if err != nil {
		return Snapshot{}, err
	}
	next := s.state
	next.Saved, next.Unsaved = saved, false
	if err := save(s.work.record(), next); err != nil {
		return Snapshot{}, err
	}
	if s.state = next; s.survey.Shape.bare() { // or else the files may hold what the tree does not
		s.splits[saved.Full] = saved
	}
	return snapshot, nil
}

// stage brings the index to the files. Git is only ever handed the paths of
// regular files and symlinks, so it enters no repository that an agent made.
func (s *Slot) stage(ctx context.Context) error {
	if err := s.work.unlock(); err != nil {
		return err
	}
	found, err := s.scan(ctx)
	if err != nil {
		return err
	}
	if err := s.updateIndex(ctx, found.deleted, "--force-remove"); err != nil {
		return err
	}
	modified, err := s.work.git.Fields(ctx, "diff-files", "-z", "--name-only", "--ignore-submodules=all")
	if err != nil {
		return err
	}
	touched := union(modified, found.added)
	for _, name := range touched {
		if err := makeReadable(filepath.Join(s.work.dir, name)); err != nil {
			return err
		}
	}
	// Once the index has them, nothing else tells which files were touched.
	left := s.state.Left
	s.state.Unsaved = true
	s.state.Left = leftovers{Litter: found.litter, Touched: union(left.Touched, touched), Dropped: union(left.Dropped, found.dropped)}
	if err := save(s.work.record(), s.state); err != nil {
		return err
	}
	return s.updateIndex(ctx, touched, "--add", "--replace")
}

func (s *Slot) updateIndex(ctx context.Context, names []string, flags ...string) error {
	if len(names) == 0 {
		return nil
	}
	return s.work.git.Stdin(git.Terminated(names, "\x00")).Run(ctx, slices.Concat([]string{"update-index"}, flags, []string{"-z", "--stdin"})...)
}

func makeReadable(file string) error {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o400 != 0 {
		return err
	}
	return os.Chmod(file, info.Mode()|0o400)
}
