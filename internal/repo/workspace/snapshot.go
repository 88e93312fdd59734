package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/git"
	"github.com/landrail/landrail/internal/repo/git/index"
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
	// ignore rule explains it: to excluded paths, submodules and other
	// worktrees, and under names that git refuses.
	Dropped []string `json:"dropped,omitempty"`
	// Asides is all the work that now lies outside Tree.
	Asides []repo.Aside `json:"asides,omitempty"`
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
	ctx, cancel := awake.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	snapshot, err := s.snapshot(ctx)
	if err != nil {
		return Snapshot{}, fault.New(fault.SaveFailed,
			"cannot save the run's edits, which stay in %s: %w", s.work.dir, err).
			ThenDo(fault.VerbResume.On(s.run))
	}
	return snapshot, nil
}

func (s *Slot) snapshot(ctx context.Context) (Snapshot, error) {
	lent, err := s.takeBack()
	if err := errors.Join(err, s.recoverGitDir()); err != nil {
		return Snapshot{}, err
	}
	saved, dropped, found, err := s.writeTree(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	if err := s.repo.keep("runs/"+s.run, saved.Full); err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{Tree: saved.Full, Dropped: dropped}
	snapshot.Asides, err = s.setAside(ctx, saved.Visible, found, lent)
	if err != nil {
		return Snapshot{}, err
	}
	if err := os.RemoveAll(s.lentFile()); err != nil {
		return Snapshot{}, err
	}
	if saved.Full == s.state.Given.Full && len(dropped)+len(snapshot.Asides) == 0 {
		err = s.repo.forgetEdits(s.run)
	} else {
		err = save(s.repo.editsFile(s.run), recordSnapshot(snapshot))
	}
	if err != nil {
		return Snapshot{}, err
	}
	next := s.state
	next.Saved, next.Unsaved, next.Settled = saved, false, s.settledMark()
	if err := save(s.work.record(), recordWorkState(next)); err != nil {
		return Snapshot{}, err
	}
	s.state = next
	// Otherwise the files may hold what the tree does not.
	if s.survey.Shape.bare() && len(s.converter().settingsAmong(saved.Hidden)) == 0 {
		s.splits[saved.Full] = saved
	}
	return snapshot, nil
}

// writeTree makes a tree of the work checkout. It writes no record but the checkout's own.
func (s *Slot) writeTree(ctx context.Context) (saved split, dropped []string, found *scan, err error) {
	saved = s.state.Given
	found, saved.Visible, err = s.stageSomehow(ctx)
	if err != nil {
		return split{}, nil, nil, err
	}
	if saved.Visible != s.state.Given.Visible {
		saved.Full, dropped, err = s.converter().restore(ctx, s.state.Given, saved.Visible)
	}
	dropped = union(s.state.Left.Dropped, dropped)
	return saved, slices.Clone(dropped[:min(len(dropped), maxDropped)]), found, err
}

// stageSomehow tries the ways to stage the checkout, from the quickest to the one that relies on the least.
func (s *Slot) stageSomehow(ctx context.Context) (found *scan, tree string, err error) {
	if s.work.intact() {
		if found, tree, err = s.stageInPart(ctx); err == nil {
			return found, tree, nil
		}
	}
	if !errors.Is(err, index.ErrDamaged) && s.work.intact() {
		if found, tree, err = s.stage(ctx); err == nil {
			return found, tree, nil
		}
	}
	// The index is only a cache, and a power cut can tear it.
	if err := s.work.reindex(ctx, s.state.Given.Visible); err != nil {
		return nil, "", err
	}
	return s.stage(ctx)
}

// scanWithForced scans the checkout, and lets in the ignored files that were moved there or added to git.
func (s *Slot) scanWithForced(ctx context.Context, compared *comparedIndex) (*scan, error) {
	found, err := s.scan(ctx, s.state.Left.Forced, compared)
	if err != nil || len(found.ignored) == 0 {
		return found, err
	}
	ignored := found.ignoredFiles()
	added, err := s.addedToGit(ctx, ignored)
	if err != nil {
		return nil, err
	}
	moved, err := s.moves(ctx, ignored)
	if err != nil || len(added)+len(moved) == 0 {
		return found, err
	}
	// Once the index has lost the old paths, nothing else tells of a move.
	s.state.Unsaved, s.state.Left.Forced = true, union(s.state.Left.Forced, added, moved)
	if err := save(s.work.record(), recordWorkState(s.state)); err != nil {
		return nil, err
	}
	return s.scan(ctx, s.state.Left.Forced, compared)
}

// stage brings the index to the files, and returns their tree. Git is only ever handed the
// paths of regular files and symlinks, so it enters no repository that an agent made.
func (s *Slot) stage(ctx context.Context) (found *scan, tree string, err error) {
	if err := s.work.unlock(); err != nil {
		return nil, "", err
	}
	if found, err = s.scanWithForced(ctx, nil); err != nil {
		return nil, "", err
	}
	touched, err := s.findTouched(ctx, found)
	if err != nil {
		return nil, "", err
	}
	if err := s.recordLeftovers(found, touched); err != nil {
		return nil, "", err
	}
	if err := s.updateIndex(ctx, touched, "--add", "--replace"); err != nil {
		return nil, "", err
	}
	tree, err = s.work.git.Line(ctx, "write-tree")
	return found, tree, err
}

// recordLeftovers must come before the index has the touched files, since nothing else then tells of them.
func (s *Slot) recordLeftovers(found *scan, touched []string) error {
	left := &s.state.Left
	left.Litter = found.litter
	left.Touched = union(left.Touched, touched)
	left.Dropped = union(left.Dropped, found.dropped)
	s.state.Unsaved = true
	return save(s.work.record(), recordWorkState(s.state))
}

// findTouched takes the deleted files out of the index, and lists those that it has yet to read.
func (s *Slot) findTouched(ctx context.Context, found *scan) ([]string, error) {
	if err := s.updateIndex(ctx, found.deleted, "--force-remove"); err != nil {
		return nil, err
	}
	modified, err := s.work.git.Fields(ctx, "diff-files", "-z", "--name-only", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	return s.toRead(modified, found)
}

// toRead lists the modified and added files that join the tree, and makes them readable.
func (s *Slot) toRead(modified []string, found *scan) ([]string, error) {
	touched := union(modified, found.added)
	for _, name := range touched {
		if err := makeReadable(filepath.Join(s.work.dir, name)); err != nil {
			return nil, err
		}
	}
	touched, placeholders := s.work.splitPlaceholders(touched)
	found.dropped = append(found.dropped, placeholders...)
	return touched, nil
}

// treeOfFolder returns the visible tree of another checkout, which the implementer made.
func (s *Slot) treeOfFolder(ctx context.Context, dir string) (tree string, err error) {
	err = s.repo.inScratch(func(scratch string) error {
		other := *s
		other.work = checkout{
			dir:  dir,
			hash: s.work.hash,
			git:  s.work.git.In(dir).Env("GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+filepath.Join(scratch, "index")),
		}
		if err := other.work.git.Run(ctx, "read-tree", s.state.Given.Visible); err != nil {
			return err
		}
		found, err := other.scan(ctx, nil, nil)
		if err != nil {
			return err
		}
		touched, err := other.findTouched(ctx, found)
		if err != nil {
			return err
		}
		if err := other.updateIndex(ctx, touched, "--add", "--replace"); err != nil {
			return err
		}
		tree, err = other.work.git.Line(ctx, "write-tree")
		return err
	})
	return tree, err
}

func (s *Slot) updateIndex(ctx context.Context, names []string, flags ...string) error {
	if len(names) == 0 {
		return nil
	}
	return s.work.git.Stdin(git.Terminated(names, "\x00")).
		Run(ctx, slices.Concat([]string{"update-index"}, flags, []string{"-z", "--stdin"})...)
}

func makeReadable(file string) error {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o400 != 0 {
		return err
	}
	return os.Chmod(file, info.Mode()|0o400)
}
