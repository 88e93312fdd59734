package land

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
)

// Advance moves branch from the commit from to its descendant to; from ""
// creates it. Where the branch is checked out, the ref, the index and the files
// move together or not at all, and the user's other edits stay. It succeeds if
// the branch already contains to, and finishes an attempt that was killed.
func (r *Repo) Advance(ctx context.Context, branch, from, to string) error {
	if err := checkRange(from, to); err != nil {
		return err
	}
	return failed(r.inTransaction(ctx, func(t *transaction) error {
		if err := t.recover(ctx); err != nil {
			return err
		}
		tip, _, err := r.Tip(ctx, branch)
		if err != nil {
			return err
		}
		if done, err := r.contains(ctx, tip, to); err != nil || done {
			return err
		}
		if forward, err := r.contains(ctx, to, from); err != nil {
			return err
		} else if !forward && from != "" {
			return fault.New(fault.BaseMoved, "commit %.7s does not build on %.7s", to, from).
				ThenDo(fault.VerbLand.On("", "--commit", "--rebase"))
		}
		plan, err := t.planAdvance(ctx, branch, from, to)
		if err != nil {
			return err
		}
		return t.advance(ctx, plan)
	}), "move branch %q", branch)
}

// CheckAdvance returns the refusal that Advance would give for a commit of tree,
// and writes nothing in the repository. It is for use before that commit
// exists: to resume with one, call Advance at once, as the branch may have moved.
func (r *Repo) CheckAdvance(ctx context.Context, branch, from, tree string) error {
	if err := checkRange(from, tree); err != nil {
		return err
	}
	return failed(r.inTransaction(ctx, func(t *transaction) error {
		_, err := t.planAdvance(ctx, branch, from, tree)
		return err
	}), "inspect branch %q", branch)
}

// An advancePlan holds what an Advance will do, once all of its checks have passed.
type advancePlan struct {
	branch, from, to string
	checkout         checkout
	index            map[string]indexEntry
	changes          []change
	files            []file // the working files to write or remove
}

func (t *transaction) planAdvance(ctx context.Context, branch, from, to string) (*advancePlan, error) {
	tip, _, err := t.Tip(ctx, branch)
	if err != nil {
		return nil, err
	}
	if err := checkTip(branch, from, tip); err != nil {
		return nil, err
	}
	c, err := t.checkoutOf(ctx, branch)
	p := &advancePlan{branch: branch, from: from, to: to, checkout: c}
	if err != nil || c == (checkout{}) {
		return p, err
	}
	if err := c.awaitIndex(ctx); err != nil {
		return nil, err
	}
	if from, err = t.orEmptyTree(ctx, from); err != nil {
		return nil, err
	}
	p.changes, err = t.changes(ctx, from, to)
	if err != nil {
		return nil, err
	}
	p.index, err = listIndex(ctx, t.git(c.Dir))
	if err != nil {
		return nil, err
	}
	if err := c.checkIndex(p.index, p.changes); err != nil {
		return nil, err
	}
	// A file stays as it is if the user has staged this very change, or left it out of a sparse checkout.
	due := slices.DeleteFunc(slices.Clone(p.changes), func(change change) bool {
		present := p.index[change.path]
		return present.entry == change.to || present.skipWorktree && !exists(filepath.Join(c.Dir, change.path))
	})
	p.files, err = t.survey(ctx, c, from, to, due)
	if err != nil {
		return nil, err
	}
	for _, f := range p.files {
		if f.found != f.from {
			return nil, c.overwrite(f)
		}
	}
	return p, c.checkRoom(p.files)
}

func (t *transaction) advance(ctx context.Context, p *advancePlan) error {
	j := newJournal(p.checkout, p.from)
	j.Branch = p.branch
	j.From = p.from
	j.To = p.to
	checkedOut := p.checkout != checkout{}
	var swaps []swap
	if checkedOut {
		var err error
		if swaps, err = t.prepareCheckout(ctx, j, p); err != nil {
			return t.abandon(j, err)
		}
	}

	// What follows is renames and one short git command; an interrupt waits for them.
	whole := context.WithoutCancel(ctx)
	j.Swaps, j.RefUpdate = swaps, time.Now()
	err := t.save(j)
	if err == nil && checkedOut {
		err = t.swapIn(j)
	}
	// The files and the branch disagree from here on, so the journal is saved again only if its time
	// is too old.
	if err == nil && time.Since(j.RefUpdate) > refLockWindow/10 {
		j.RefUpdate = time.Now()
		err = t.save(j)
	}
	if err == nil {
		err = t.moveRef(whole, j)
	}
	if err != nil {
		return t.abandon(j, err)
	}
	if checkedOut {
		if err := t.installIndex(ctx, p.checkout); err != nil {
			return err
		}
	}
	return t.close(j)
}

// prepareCheckout stages the files, locks the index and writes the pending one.
func (t *transaction) prepareCheckout(ctx context.Context, j *journal, p *advancePlan) ([]swap, error) {
	c := p.checkout
	if err := t.save(j); err != nil {
		return nil, err
	}
	swaps, err := t.stage(ctx, j, p.to, p.files)
	if err != nil {
		return nil, err
	}
	if err := c.lockIndex(ctx); err != nil {
		return nil, err
	}
	t.pause()

	// The plan was made without the lock, so that a slow filter would not block the user's git.
	ref, head, err := t.head(ctx, c)
	if err != nil {
		return nil, err
	}
	if ref != heads+p.branch {
		return nil, c.conflict("the branch was switched during the landing; try again")
	}
	if err := cmp.Or(checkTip(p.branch, p.from, head), c.checkIdle()); err != nil {
		return nil, err
	}
	index, err := listIndex(ctx, t.git(c.Dir))
	if err != nil {
		return nil, err
	}
	for _, change := range p.changes {
		if index[change.path] != p.index[change.path] {
			return nil, c.conflict("%q was staged during the landing; try again", change.path)
		}
	}
	if err := c.checkIndex(index, p.changes); err != nil {
		return nil, err
	}
	return swaps, t.prepareIndex(ctx, c, index, p.changes)
}

// contains reports whether commit is tip or an ancestor of it. Neither holds for "".
func (r *Repo) contains(ctx context.Context, tip, commit string) (bool, error) {
	if tip == "" || commit == "" {
		return false, nil
	}
	err := r.git(r.root).Run(ctx, "merge-base", "--is-ancestor", commit, tip)
	return err == nil, unlessAbsent(err)
}

// orEmptyTree gives a branch with no commit yet something to be compared with.
func (r *Repo) orEmptyTree(ctx context.Context, commit string) (string, error) {
	if commit != "" {
		return commit, nil
	}
	return r.git(r.root).Line(ctx, "hash-object", "-t", "tree", os.DevNull)
}

func checkRange(from, to string) error { return checkIDs(cmp.Or(from, to), to) }
