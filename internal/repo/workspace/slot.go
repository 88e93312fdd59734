package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/landrail/landrail/internal/base/exclude"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/sandbox"
)

// A Slot is a pair of checkouts that one run holds: work, which the implementer
// writes, and clean, which only we write. It is for one goroutine, and each of
// its methods needs every sandbox on the checkout that it changes to be gone.
type Slot struct {
	repo    *Repo
	dir     string
	lock    *flock.Flock
	run     string
	base    repo.Base
	view    repo.View
	rules   exclude.Rules
	survey  survey
	ignores string // the user's own ignore patterns
	secrets *redact.Redactor
	history packRecord // what the folder of base objects holds, once packBase has run

	trustsSandbox bool // see TrustSandbox

	work, clean checkout
	state       workState
	splits      map[string]split  // by full tree
	packed      map[string]string // the tree whose objects each sandbox git folder has
}

// A workState says what the work checkout holds, with all that another
// process needs to save it.
type workState struct {
	Run     string
	Base    repo.Base
	View    repo.View
	Ignores string
	Given   split // what Work put there
	Unsaved bool  // it may have been edited since
	Saved   split // what it held at the last snapshot
	Left    leftovers
	// Start is the commit that stands for the base in the implementer's git
	// folder, and IndexTime is the time of the index that it was given.
	Start     string
	IndexTime time.Time
	// Settled names the start of the system for which the files are known to be as the last snapshot found them.
	Settled string
}

// A Purpose is what the clean checkout is wanted for.
type Purpose int

const (
	// ForReading refuses every write.
	ForReading Purpose = iota
	// ForChecks throws writes away, and adds the files of View.ChecksRead.
	ForChecks
	// ForReviewing throws writes away, and shows only what ForReading shows.
	ForReviewing
)

var errReleased = errors.New("the slot was released")

func (r *Repo) newSlot(ctx context.Context, dir, run string, base repo.Base, view repo.View) (*Slot, error) {
	found, err := r.survey(ctx, base, view)
	if err != nil {
		return nil, err
	}
	return &Slot{
		repo: r, dir: dir, run: run, base: base, view: view, rules: exclude.New(view.Rules), survey: found,
		work: r.checkout(dir, "work"), clean: r.checkout(dir, "clean"),
		splits: map[string]split{base.Tree: found.Base}, packed: map[string]string{},
		secrets: redact.New(),
	}, nil
}

// Dir is the slot's private folder. What a caller puts there outlasts the run,
// and is never swept.
func (s *Slot) Dir() string { return s.dir }

// Release lets other runs have the slot. Unsaved edits stay for Rescue.
func (s *Slot) Release() error { return s.lock.Close() }

// Work brings the work checkout to tree and returns the implementer's mounts,
// at Root. Ignored files and writes to dependency folders stay only for the run
// that made them, whose ignored source, stash and branches follow it from slot
// to slot. From here until Snapshot succeeds, the slot counts as unsaved.
func (s *Slot) Work(ctx context.Context, tree string) ([]sandbox.Mount, error) {
	if !s.lock.Locked() {
		return nil, errReleased
	}
	parts, err := s.split(ctx, tree)
	if err != nil {
		return nil, err
	}
	if s.state.Unsaved {
		if _, err := s.Snapshot(ctx); err != nil {
			return nil, err
		}
	}
	last := s.state
	s.state = workState{} // until the checkout is whole again
	next := workState{Run: s.run, Base: s.base, View: s.view, Ignores: s.ignores, Given: parts, Unsaved: true}
	next.Left.Touched, err = s.sweep(ctx, last, parts.Visible)
	if err != nil {
		return nil, err
	}
	delete(s.packed, s.work.gitDir()) // the implementer has written there
	mounts, _, err := s.mounts(ctx, s.work, parts.Visible, implementing)
	if err != nil {
		return nil, err
	}
	if err := s.restoreKept(ctx, &next); err != nil {
		return nil, err
	}
	if err := errors.Join(s.repo.forgetEdits(s.run), save(s.work.record(), recordWorkState(next))); err != nil {
		return nil, err
	}
	s.state = next
	return mounts, nil
}

// sweep removes what the last use left in the work checkout, and moves the checkout to tree. It
// returns the touched files that it kept.
func (s *Slot) sweep(ctx context.Context, last workState, tree string) (touched []string, err error) {
	if last.Run != s.run {
		if err := privatefs.RemoveAll(filepath.Join(s.dir, "layers")); err != nil {
			return nil, err
		}
	}
	from := last.Saved.Visible
	if !s.work.intact() {
		from = ""
	}
	stale, litter := last.Left.Dropped, []string(nil)
	if last.Run == s.run && from == tree {
		touched = last.Left.Touched
	} else {
		stale, litter = slices.Concat(last.Left.Dropped, last.Left.Touched), last.Left.Litter
	}
	if from == tree && len(stale) == 0 && removeBelow(s.work.dir, litter) == nil {
		return touched, nil
	}
	return touched, s.work.move(ctx, from, tree, slices.Concat(litter, stale), last.sweeping())
}

// Clean brings the clean checkout to tree and returns its mounts, at Root. They
// hold until the next call. ForChecks adds those of the fixtures that tree has in just that version.
func (s *Slot) Clean(ctx context.Context, tree string, purpose Purpose, fixtures ...Version) ([]sandbox.Mount, error) {
	if !s.lock.Locked() {
		return nil, errReleased
	}
	parts, err := s.split(ctx, tree)
	if err != nil {
		return nil, err
	}
	tracked, use := parts.Visible, reading
	var untracked []entry
	if purpose == ForReviewing {
		use = reviewing
	}
	if purpose == ForChecks {
		use = checking
		granted := slices.DeleteFunc(
			slices.Clone(parts.Hidden),
			func(e entry) bool { return !config.Match(s.view.ChecksRead, e.Path) },
		)
		if tracked, err = s.repo.edit(ctx, tracked, granted); err != nil {
			return nil, err
		}
		untracked = slices.DeleteFunc(slices.Clone(parts.Hidden), func(e entry) bool {
			return slices.Contains(granted, e) || !slices.Contains(fixtures, e.version())
		})
	}
	shown, err := s.repo.edit(ctx, tracked, untracked)
	if err != nil {
		return nil, err
	}
	last, err := load[cleanRecord](s.clean.record())
	if err != nil || !s.clean.intact() {
		last = cleanRecord{}
	}
	provided := s.provided()
	ready := last.Tree == shown && slices.Equal(last.Provided, provided)
	if !ready {
		if err := s.clean.move(ctx, last.Tree, shown, last.MountPoints, trusting); err != nil {
			return nil, err
		}
	}
	mounts, made, err := s.mounts(ctx, s.clean, tracked, use)
	if err == nil {
		err = s.untrack(ctx, untracked)
	}
	if err != nil || ready {
		return mounts, err
	}
	return mounts, save(s.clean.record(), cleanRecord{Tree: shown, Provided: provided, MountPoints: made})
}
