// Package login keeps the subscription logins that were made for landrail and
// lends them to calls. A refresh token works once, so only one call at a time
// is given it, and that call holds the login alone until it has refreshed it.
//
// It checks a credential's shape, not whose it is: an agent that has the refresh
// token can spoil it, and then the user has to log in again.
package login

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/store/vault"
)

const (
	version = 1
	// MaxSize bounds a credential file.
	MaxSize = 64 << 10
)

// A Format is one CLI's credential file.
type Format struct {
	File string // its name in the CLI's configuration folder
	// Parse must not quote its input in an error.
	Parse func([]byte) (Credential, error)
}

// A Credential is a parsed credential file.
type Credential struct {
	Access            string
	Refresh, Identity string    // either may be absent
	Expires           time.Time // of Access; zero if unknown
	// Whole is the file with only the known fields. Shared also lacks Refresh.
	Whole, Shared []byte
}

// Tokens lists the secrets in c.
func (c Credential) Tokens() []string {
	return slices.DeleteFunc([]string{c.Access, c.Refresh, c.Identity}, func(token string) bool { return token == "" })
}

var token = lazyregexp.New(`^[!-~]{12,}$`)

// Check parses data and refuses it unless its tokens look like tokens.
func (f Format) Check(data []byte) (Credential, error) {
	if len(data) > MaxSize {
		return Credential{}, fmt.Errorf("larger than %d KiB", MaxSize>>10)
	}
	credential, err := f.Parse(data)
	if err != nil {
		return Credential{}, err
	}
	if credential.Access == "" {
		return Credential{}, errors.New("no access token")
	}
	if slices.ContainsFunc(credential.Tokens(), func(t string) bool { return !token().MatchString(t) }) {
		return Credential{}, errors.New("a token is not one word of 12 or more characters")
	}
	return credential, nil
}

// Read returns the credential that a CLI left in its configuration folder. The
// agent could write there, so anything but a regular file is refused.
func (f Format) Read(home string) (Credential, error) {
	file, err := os.OpenFile(filepath.Join(home, f.File), os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return Credential{}, fmt.Errorf("%s: %w", f.File, errors.Unwrap(err))
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return Credential{}, fmt.Errorf("%s is not a regular file", f.File)
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return Credential{}, err
	}
	return f.Check(data)
}

// A Store holds one profile's login.
type Store struct {
	Profile string
	Path    string
	Format  Format
	// Vault, if set, gives the vault that the login is sealed in.
	Vault func() (*vault.Vault, error)
}

// record is the stored form.
type record struct {
	Version    int             `json:"version"`
	Credential json.RawMessage `json:"credential,omitempty"`
	// Sealed takes Credential's place in a Store that has a Vault.
	Sealed []byte `json:"sealed,omitempty"`
	// Refused is set when the vendor turned the access token down before its time.
	Refused bool `json:"refused,omitempty"`
}

// Exists reports whether a login was stored, usable or not.
func (s Store) Exists() bool {
	_, err := os.Lstat(s.Path)
	return err == nil
}

// Load returns the stored credential, and writes nothing.
func (s Store) Load() (Credential, error) {
	credential, _, err := s.load()
	return credential, err
}

// Save replaces the login once no call is using it.
func (s Store) Save(ctx context.Context, credential Credential) error {
	locks, err := s.locks()
	if err != nil {
		return err
	}
	if err := locks.await(ctx, func() {}, locks.tryAlone); err != nil {
		return err
	}
	defer func() { _ = locks.release() }() // closing the files frees them regardless
	if _, err := s.Load(); fault.Is(err, fault.FormatTooNew) {
		return err
	}
	return s.write(credential, false)
}

func (s Store) load() (credential Credential, refused bool, err error) {
	missing := func(why string) error {
		return fault.New(fault.AuthMissing, "agent %s %s", s.Profile, why).Then("landrail agents login %s", s.Profile)
	}
	data, err := privatefs.ReadFile(s.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return Credential{}, false, missing("has no login for landrail")
	} else if err != nil {
		return Credential{}, false, err
	}
	var stored record
	err = json.Unmarshal(data, &stored)
	if stored.Version > version {
		return Credential{}, false, fault.TooNew("%s was written by a newer landrail", s.Path)
	}
	switch {
	case err != nil:
	case s.Vault == nil && stored.Sealed != nil:
		return Credential{}, false, missing("has a login in the vault, and its profile lacks `login_vault: true`")
	case s.Vault != nil && stored.Sealed == nil:
		return Credential{}, false, missing("has a login from before `login_vault`, which is not sealed")
	case s.Vault != nil:
		var v *vault.Vault
		if v, err = s.Vault(); err != nil {
			return Credential{}, false, err
		}
		stored.Credential, err = v.Unseal(stored.Sealed)
	}
	if err == nil {
		credential, err = s.Format.Check(stored.Credential)
	}
	if err != nil {
		return Credential{}, false, missing("has a stored login that cannot be read")
	}
	return credential, stored.Refused, nil
}

func (s Store) write(credential Credential, refused bool) error {
	stored := record{Version: version, Credential: credential.Whole, Refused: refused}
	if s.Vault != nil {
		v, err := s.Vault()
		if err != nil {
			return err
		}
		stored.Sealed, err = v.Seal(stored.Credential)
		if err != nil {
			return err
		}
		stored.Credential = nil
	}
	data, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return privatefs.WriteFile(s.Path, data)
}
