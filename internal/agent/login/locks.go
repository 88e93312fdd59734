package login

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/suspended"
)

// poll is how often busy locks are tried.
const poll = 50 * time.Millisecond

// locks order the calls of every process on one login.
type locks struct {
	// use is shared by the calls that have only the access token. A refresh may
	// revoke that token, so the call that is to refresh holds use alone until then.
	use *flock.Flock
	// renewal is held for as long as a call has the refresh token.
	renewal *flock.Flock
}

func (s Store) locks() (locks, error) {
	use, renewal := s.Path+".lock", s.Path+".renewal.lock"
	err := errors.Join(privatefs.Dir(filepath.Dir(s.Path)), privatefs.CheckFile(use), privatefs.CheckFile(renewal))
	return locks{use: flock.New(use), renewal: flock.New(renewal)}, err
}

func (l locks) tryAlone() (bool, error) {
	if held, err := l.renewal.TryLock(); !held {
		return false, err
	}
	return l.use.TryLock()
}

func (l locks) release() error { return errors.Join(l.use.Close(), l.renewal.Close()) }

// await repeats try until it holds what it wants, and holds nothing in between.
// It calls waiting if the first try fails.
func (l locks) await(ctx context.Context, waiting func(), try func() (bool, error)) error {
	defer suspended.Relieve(l.use.Path(), l.renewal.Path())()
	for first := true; ; first = false {
		held, err := try()
		if held {
			return nil
		}
		if err := errors.Join(err, l.release()); err != nil {
			return err
		}
		if first {
			waiting()
		}
		select {
		case <-time.After(poll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
