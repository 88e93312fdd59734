package login

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/landrail/landrail/internal/base/privatefs"
)

// margin is more than how early the CLIs renew a token, which is five minutes.
const margin = 10 * time.Minute

// A Borrower is one call that needs a login.
type Borrower struct {
	Home    string        // the CLI's configuration folder, on the host
	Needed  time.Duration // how long the call can last
	Waiting func()        // called when it has to wait for other calls
	Secrets func(...string)
}

// A Lease is a login in use. It is not safe for concurrent use.
type Lease struct {
	store    Store
	borrower Borrower
	locks    locks
	renewer  bool
	refused  bool // as stored
	current  Credential
}

// Lend writes the credential file into b.Home, and tells b.Secrets of every
// token, now and after a refresh. Calls share a login whose access token will
// outlast them. Any other call waits until it can hold the login alone, or until
// another has refreshed it.
func (s Store) Lend(ctx context.Context, b Borrower) (*Lease, error) {
	locks, err := s.locks()
	if err != nil {
		return nil, err
	}
	l := &Lease{store: s, borrower: b, locks: locks}
	if err := locks.await(ctx, b.Waiting, l.take); err != nil {
		return nil, err
	}
	file := l.current.Shared
	if l.renewer {
		file = l.current.Whole
	}
	if err := privatefs.WriteFile(filepath.Join(b.Home, s.Format.File), file); err != nil {
		return nil, errors.Join(err, locks.release())
	}
	b.Secrets(l.current.Tokens()...)
	return l, nil
}

// take tries for the locks that the stored login calls for.
func (l *Lease) take() (held bool, err error) {
	l.current, l.refused, err = l.store.load()
	if err != nil {
		return false, err
	}
	try := l.locks.use.TryRLock
	l.renewer = l.needsRefresh()
	if l.renewer {
		try = l.locks.tryAlone
	}
	if held, err = try(); !held {
		return false, err
	}
	// The login could change until it was locked.
	l.current, l.refused, err = l.store.load()
	return err == nil && l.needsRefresh() == l.renewer, err
}

func (l *Lease) needsRefresh() bool {
	return l.current.Refresh != "" && (l.refused || time.Until(l.current.Expires) < l.borrower.Needed+margin)
}

// MayRefresh reports whether the call was given the refresh token.
func (l *Lease) MayRefresh() bool { return l.renewer }

// Sync stores the login if the CLI has refreshed it. Calling it while the CLI
// runs keeps new tokens out of its output, and safe from a crash of ours, and
// lets the calls that wait for them start.
func (l *Lease) Sync() error {
	if !l.renewer {
		return nil
	}
	credential, err := l.store.Format.Read(l.borrower.Home)
	if err == nil && credential.Refresh == "" {
		err = errors.New("no refresh token")
	}
	if err != nil {
		return fmt.Errorf("the agent left an unusable login (%w), so the stored one was kept", err)
	}
	if bytes.Equal(credential.Whole, l.current.Whole) {
		return nil
	}
	l.borrower.Secrets(credential.Tokens()...)
	if err := l.store.write(credential, false); err != nil {
		return fmt.Errorf("store the refreshed login: %w", err)
	}
	l.current, l.refused = credential, false
	return l.locks.use.Unlock()
}

// Return ends the lease, once the CLI is dead. refused says that the vendor
// turned the login down; the next call then gets the chance to refresh it.
func (l *Lease) Return(refused bool) error {
	err := l.Sync()
	if refused != l.refused {
		err = errors.Join(err, l.mark(refused))
	}
	return errors.Join(err, l.locks.release())
}

// mark stores whether the token was refused, and never overwrites a newer one.
func (l *Lease) mark(refused bool) error {
	if !l.renewer {
		if held, err := l.locks.renewal.TryRLock(); !held {
			return err // the call that has the refresh token will meet the refusal itself
		}
	}
	stored, _, err := l.store.load()
	if err != nil || !bytes.Equal(stored.Whole, l.current.Whole) {
		return err
	}
	return l.store.write(stored, refused)
}
