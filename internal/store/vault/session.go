package vault

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"filippo.io/age"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
)

// How long an unlock lasts by default, and at most.
const (
	UsualUnlock   = time.Hour
	LongestUnlock = 24 * time.Hour
)

// A ticket is an unlock. It lies in Dir, sealed to a key made for it alone that
// lies in Runtime, so neither folder opens the vault without the other.
type ticket struct {
	Version int       `json:"version"`
	Key     string    `json:"key"`
	From    time.Time `json:"from"`
	Until   time.Time `json:"until"`
}

func (s Store) ticketPath() string { return filepath.Join(s.Dir, "unlocked.age") }

// openerPath is by the vault's folder, since a user may have several.
func (s Store) openerPath() string {
	return filepath.Join(s.Runtime, fmt.Sprintf("%x", sha256.Sum256([]byte(s.Dir))))
}

// Unlock lets Open succeed for a time. A failure changes nothing.
func (s Store) Unlock(ctx context.Context, passphrase Ask, duration time.Duration) error {
	if err := checkDuration(duration); err != nil {
		return err
	}
	r, err := s.read()
	if err != nil {
		return err
	}
	key, err := s.recoverKey(r, passphrase)
	if err != nil {
		return err
	}
	return s.alone(ctx, func() error { return s.begin(key, duration) })
}

func checkDuration(duration time.Duration) error {
	if duration <= 0 || duration > LongestUnlock {
		return fault.New(fault.Usage, "an unlock lasts more than no time and at most 24h, not %s", duration).
			Then("landrail vault unlock --for 8h")
	}
	return nil
}

func (s Store) begin(key *age.X25519Identity, duration time.Duration) error {
	opener, err := age.GenerateX25519Identity()
	if err != nil {
		return err
	}
	now := time.Now()
	data, err := json.Marshal(ticket{Version: version, Key: key.String(), From: now, Until: now.Add(duration)})
	if err != nil {
		return err
	}
	if data, err = seal(opener.Recipient(), data); err != nil {
		return err
	}
	if err := privatefs.WriteFile(s.openerPath(), []byte(opener.String())); err != nil {
		return err
	}
	return privatefs.WriteFile(s.ticketPath(), data)
}

// Lock ends an unlock. A Vault that is open already stays so.
func (s Store) Lock() error {
	var failures error
	for _, path := range []string{s.openerPath(), s.ticketPath()} {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			failures = errors.Join(failures, err)
		}
	}
	return failures
}

// Open returns the vault if it is unlocked. It writes nothing, but destroys an
// unlock whose time is over.
func (s Store) Open() (*Vault, error) {
	r, err := s.read()
	if err != nil {
		return nil, err
	}
	locked := fault.New(fault.VaultLocked, "the vault is locked").Then("landrail vault unlock")
	t, err := s.ticket()
	if err != nil {
		return nil, locked // Whatever is wrong with a ticket, a new one fixes it.
	}
	if now := time.Now(); now.Before(t.From) || !now.Before(t.Until) {
		if err := s.Lock(); err != nil {
			return nil, err
		}
		return nil, locked
	}
	key, err := age.ParseX25519Identity(t.Key)
	if err != nil || t.Version != version || key.Recipient().String() != r.Recipient {
		return nil, locked
	}
	return &Vault{store: s, key: key, Guard: r.Guard, Until: t.Until}, nil
}

func (s Store) ticket() (t ticket, err error) {
	text, err := os.ReadFile(s.openerPath())
	if err != nil {
		return t, err
	}
	opener, err := age.ParseX25519Identity(string(text))
	if err != nil {
		return t, err
	}
	data, err := os.ReadFile(s.ticketPath())
	if err != nil {
		return t, err
	}
	if data, err = unseal(opener, data); err != nil {
		return t, err
	}
	err = json.Unmarshal(data, &t)
	return t, err
}
