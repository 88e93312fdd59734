package land

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
)

const stagePrefix = ".landrail-landing-"

// A journal names everything that one landing may leave behind. It is saved
// before each of those things exists, in the git folder, where a landing from
// any worktree finds it. The landing has happened once Branch is at To, or for
// files alone, once Swaps is empty again.
type journal struct {
	Branch, From, To string // all "" when only files change
	Checkout         checkout
	Head             string // the checkout's commit at the start
	Stage            string // a folder at the checkout's top
	Swaps            []swap
	RefUpdate        time.Time // when git was about to take the ref's locks
}

func newJournal(c checkout, head string) *journal {
	return &journal{Checkout: c, Head: head, Stage: stagePrefix + rand.Text()[:8]}
}

func (t *transaction) journalPath() string { return filepath.Join(t.common, "landrail", "landing") }

func (t *transaction) save(j *journal) error {
	t.pause()
	defer t.pause()
	return writeRecord(t.journalPath(), recordJournal(*j))
}

// load reads the journal that an earlier landing left, if there is one.
func (t *transaction) load() (j journal, found bool, err error) {
	var record journalRecord
	found, err = readRecord(t.journalPath(), &record, &record.Version)
	return record.value(), found, err
}

// recover finishes or undoes the landing of a process that died.
func (t *transaction) recover(ctx context.Context) error {
	j, found, err := t.load()
	if err != nil {
		return err
	}
	if !found { // it may have died while it wrote its first record, or removed its last
		return os.RemoveAll(filepath.Dir(t.journalPath()))
	}
	if err := t.breakRefLocks(ctx, &j); err != nil {
		return err
	}
	c := j.Checkout
	if c == (checkout{}) || !exists(c.GitDir) || !exists(filepath.Join(c.Dir, ".git")) {
		return t.close(&j)
	}
	ref, head, err := t.head(ctx, c)
	switch {
	case err != nil:
	case j.Branch != "" && ref == heads+j.Branch && head == j.To:
		err = t.finishIndex(ctx, &j)
	case head == j.Head || c.holdsLock():
		err = t.swapOut(&j)
	} // otherwise the user has committed or switched since, and the files are theirs
	if err != nil {
		return fmt.Errorf("settle an interrupted landing: %w", err)
	}
	return t.close(&j)
}

// finishIndex makes the pending index anew: the user may have removed our lock and staged more.
func (t *transaction) finishIndex(ctx context.Context, j *journal) error {
	c := j.Checkout
	if !exists(c.gitPath(pendingIndex)) {
		return nil
	}
	if err := c.lockIndex(ctx); err != nil {
		return err
	}
	from, err := t.orEmptyTree(ctx, j.From)
	if err != nil {
		return err
	}
	changes, err := t.changes(ctx, from, j.To)
	if err != nil {
		return err
	}
	index, err := listIndex(ctx, t.git(c.Dir))
	if err != nil {
		return err
	}
	if err := t.prepareIndex(ctx, c, index, changes); err != nil {
		return err
	}
	return t.installIndex(ctx, c)
}

// abandon undoes a landing that cause has stopped. If that fails too, the
// journal stays for the next attempt.
func (t *transaction) abandon(j *journal, cause error) error {
	if len(j.Swaps) > 0 {
		if err := t.swapOut(j); err != nil {
			return fault.New(fault.LandFailed,
				"the landing stopped (%v), and not every file could be put back; land again once this is fixed: %w",
				cause, err).
				Then("git -C %s status", shellescape.Quote(j.Checkout.Dir))
		}
	}
	return errors.Join(cause, t.close(j))
}

// close makes the files final as they are, and removes every trace of the landing.
func (t *transaction) close(j *journal) error {
	if c := j.Checkout; c != (checkout{}) {
		// On a full disk nothing can be saved, and the user's git must not stay locked for that.
		if len(j.Swaps) > 0 || !j.RefUpdate.IsZero() {
			j.Swaps, j.RefUpdate = nil, time.Time{}
			if err := t.save(j); err != nil {
				return errors.Join(err, c.unlockIndex())
			}
		}
		if err := c.unlockIndex(); err != nil {
			return err
		}
		t.pause()
		if strings.HasPrefix(j.Stage, stagePrefix) {
			if err := os.RemoveAll(filepath.Join(c.Dir, filepath.Base(j.Stage))); err != nil {
				return err
			}
		}
	}
	t.pause()
	return os.RemoveAll(filepath.Dir(t.journalPath()))
}
