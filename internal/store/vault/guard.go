package vault

import (
	"errors"
	"unicode/utf8"

	"filippo.io/age"
	"github.com/zalando/go-keyring"
	"golang.org/x/text/unicode/norm"

	"github.com/landrail/landrail/internal/base/fault"
)

// A Guard is what keeps a locked vault's key.
type Guard string

// The guards.
const (
	Passphrase Guard = "passphrase"
	Keyring    Guard = "keyring"
)

// Ask gets the passphrase from the person.
type Ask func() (string, error)

const (
	minPassphrase  = 8
	keyringService = "landrail vault"
)

// workFactor is the binary logarithm of scrypt's cost, and is age's default.
var workFactor = 18

// protect hands key to r's guard.
func (r *record) protect(key *age.X25519Identity, ask Ask) error {
	if r.Guard == Keyring {
		if err := keyring.Set(keyringService, r.Recipient, key.String()); err != nil {
			return fault.New(fault.VaultLocked, "the system keyring cannot keep the vault's key: %w", err).
				Then("landrail vault init")
		}
		return nil
	}
	passphrase, err := ask()
	if err != nil {
		return err
	}
	// Keyboards differ in how they compose an accented letter.
	passphrase = norm.NFC.String(passphrase)
	if utf8.RuneCountInString(passphrase) < minPassphrase {
		return fault.New(fault.InvalidInput, "a passphrase needs %d characters or more", minPassphrase).
			Then("landrail vault init")
	}
	recipient, err := age.NewScryptRecipient(passphrase)
	if err != nil {
		return err
	}
	recipient.SetWorkFactor(workFactor)
	r.Key, err = seal(recipient, []byte(key.String()))
	return err
}

// recoverKey gets the key back from r's guard.
func (s Store) recoverKey(r record, ask Ask) (*age.X25519Identity, error) {
	var text string
	var err error
	if r.Guard == Passphrase {
		text, err = s.unwrap(r, ask)
	} else if text, err = keyring.Get(keyringService, r.Recipient); err != nil {
		err = fault.New(fault.VaultLocked, "the system keyring did not give the vault's key: %w", err).
			Then("unlock the keyring, and then: landrail vault unlock")
	}
	if err != nil {
		return nil, err
	}
	key, err := age.ParseX25519Identity(text)
	if err != nil || key.Recipient().String() != r.Recipient {
		return nil, s.damaged()
	}
	return key, nil
}

func (s Store) unwrap(r record, ask Ask) (string, error) {
	passphrase, err := ask()
	if err != nil {
		return "", err
	}
	wrong := fault.New(fault.WrongPassphrase, "that is not the vault's passphrase; nothing was changed").
		Then("landrail vault unlock")
	identity, err := age.NewScryptIdentity(norm.NFC.String(passphrase))
	if err != nil { // it is empty
		return "", wrong
	}
	identity.SetMaxWorkFactor(workFactor)
	text, err := unseal(identity, r.Key)
	if _, mismatch := errors.AsType[*age.NoIdentityMatchError](err); mismatch {
		return "", wrong
	} else if err != nil {
		return "", s.damaged()
	}
	return string(text), nil
}
