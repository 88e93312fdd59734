// Package vault keeps named values, logins and logs encrypted with age, to one
// key that a passphrase or the system keyring guards.
//
// It protects what is at rest. While the vault is unlocked, whoever runs as the
// user outside a sandbox can read it.
package vault

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"filippo.io/age"
	"github.com/gofrs/flock"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/suspended"
)

// version is of every format in this package.
const version = 1

// A Store is the folder of one vault.
type Store struct {
	Dir string
	// Runtime is a folder that a reboot empties and no sandbox shows.
	Runtime string
}

// record is the vault's file.
type record struct {
	Version   int    `json:"version"`
	Guard     Guard  `json:"guard"`
	Recipient string `json:"recipient"`
	Key       []byte `json:"key,omitempty"` // sealed to the passphrase
	Values    []byte `json:"values"`        // a JSON object, sealed to Recipient
}

func (s Store) path() string { return filepath.Join(s.Dir, "vault.json") }

// Init makes an empty vault, and unlocks it for a time. The passphrase is
// asked for only if guard needs one. It never replaces a vault.
func (s Store) Init(ctx context.Context, guard Guard, passphrase Ask, duration time.Duration) error {
	if err := errors.Join(checkDuration(duration), s.absent()); err != nil {
		return err
	}
	key, err := age.GenerateX25519Identity()
	if err != nil {
		return err
	}
	r := record{Version: version, Guard: guard, Recipient: key.Recipient().String()}
	r.Values, err = seal(key.Recipient(), []byte("{}"))
	if err != nil {
		return err
	}
	if err := r.protect(key, passphrase); err != nil {
		return err
	}
	return s.alone(ctx, func() error {
		if err := s.absent(); err != nil {
			return err
		}
		if err := s.write(r); err != nil {
			return err
		}
		return s.begin(key, duration)
	})
}

func (s Store) absent() error {
	if _, err := os.Lstat(s.path()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return fault.New(fault.WrongState, "there is a vault already, in %s", s.Dir).Then("landrail vault unlock")
}

func (s Store) read() (record, error) {
	data, err := privatefs.ReadFile(s.path())
	if errors.Is(err, fs.ErrNotExist) {
		return record{}, fault.New(fault.VaultMissing, "there is no vault yet").Then("landrail vault init")
	} else if err != nil {
		return record{}, err
	}
	var r record
	err = json.Unmarshal(data, &r)
	switch {
	case r.Version > version:
		return record{}, tooNew(s.path())
	case err != nil || r.Version != version || r.Guard != Passphrase && r.Guard != Keyring:
		return record{}, s.damaged()
	}
	return r, nil
}

func (s Store) write(r record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return privatefs.WriteFile(s.path(), data)
}

// alone runs change while no other process changes the vault.
func (s Store) alone(ctx context.Context, change func() error) error {
	path := filepath.Join(s.Dir, "lock")
	if err := errors.Join(privatefs.Dir(s.Dir), privatefs.CheckFile(path)); err != nil {
		return err
	}
	lock := flock.New(path)
	defer lock.Close()
	if err := suspended.Lock(ctx, lock, 10*time.Millisecond); err != nil {
		return err
	}
	return change()
}

func (s Store) damaged() error {
	return fault.New(fault.VaultDamaged, "%s has been damaged or changed", s.path()).
		Then("restore that file from a backup")
}

func tooNew(what string) error {
	return fault.New(fault.FormatTooNew, "%s was written by a newer landrail", what).Then("upgrade landrail")
}
