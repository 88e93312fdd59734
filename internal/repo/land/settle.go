package land

import (
	"context"
)

// Advanced settles an Advance that failed or was killed, and reports whether it
// took effect. If not, the branch, the index and the files are as they were.
func (r *Repo) Advanced(ctx context.Context, branch, commit string) (done bool, err error) {
	err = r.inTransaction(ctx, func(t *transaction) error {
		if err := t.settle(ctx); err != nil {
			return err
		}
		// The branch may be gone, and a commit that never landed may have been pruned.
		for _, name := range []string{heads + branch, commit + "^{commit}"} {
			if err := t.git(t.root).
				Env(noTransport).
				Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name); err != nil {
				return unlessAbsent(err)
			}
		}
		done, err = t.contains(ctx, heads+branch, commit)
		return err
	})
	return done, failed(err, "inspect branch %q", branch)
}

// Applied settles an Apply that failed or was killed, and reports whether it took effect.
func (r *Repo) Applied(ctx context.Context, fromTree, toTree string) (done bool, err error) {
	err = r.inTransaction(ctx, func(t *transaction) error {
		if err := t.settle(ctx); err != nil || fromTree == toTree {
			return err
		}
		c, err := t.checkoutAt(ctx, t.root)
		if err != nil {
			return err
		}
		merged, err := t.readReceipt(fromTree, toTree)
		if err != nil {
			return err
		}
		// Whatever keeps a plan from being made would keep Apply from finishing too.
		files, err := t.planApply(ctx, c, fromTree, toTree, merged)
		done = err == nil && len(files) == 0
		return ctx.Err()
	})
	return done, failed(err, "inspect the checkout")
}

// settle recovers an interrupted landing. It ignores a failure to clean up if no file is left half
// changed.
func (t *transaction) settle(ctx context.Context) error {
	failure := t.recover(ctx)
	if failure == nil {
		return nil
	}
	if j, _, err := t.load(); err == nil && len(j.Swaps) == 0 || !exists(t.journalPath()) {
		return nil
	}
	return failure
}
