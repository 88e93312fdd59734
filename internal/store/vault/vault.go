package vault

import (
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"filippo.io/age"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// MaxValue bounds a value, in bytes.
const MaxValue = 64 << 10

const maxName = 128

var validName = lazyregexp.New(`^[A-Za-z0-9][A-Za-z0-9._/-]*$`)

// A Vault is open for as long as it is held, so that the end of an unlock
// breaks no run. It is safe for concurrent use.
type Vault struct {
	Guard Guard
	Until time.Time // when the unlock ends

	store Store
	key   *age.X25519Identity
}

// CheckName refuses what cannot name a value, without quoting it: it may be the value itself.
func CheckName(name string) error {
	if len(name) > maxName || !validName().MatchString(name) {
		return fault.New(fault.InvalidInput,
			"a name in the vault has up to %d letters, digits and . _ / -, and begins with a letter or a digit",
			maxName).
			Then("landrail vault set NAME")
	}
	return nil
}

// Values returns every value by its name.
func (v *Vault) Values() (map[string]string, error) {
	_, values, err := v.load()
	return values, err
}

// Get returns one value.
func (v *Vault) Get(name string) (string, error) {
	if err := CheckName(name); err != nil {
		return "", err
	}
	values, err := v.Values()
	if value, held := values[name]; held || err != nil {
		return value, err
	}
	return "", absentValue(name).Then("landrail vault set %s", name)
}

// Set adds a value or replaces it.
func (v *Vault) Set(ctx context.Context, name, value string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if strings.TrimSpace(value) == "" || len(value) > MaxValue || !utf8.ValidString(value) ||
		strings.ContainsRune(value, 0) {
		return fault.New(fault.InvalidInput, "a value is text that is not blank, of at most %d KiB", MaxValue>>10).
			Then("landrail vault set %s", name)
	}
	return v.change(ctx, func(values map[string]string) error {
		values[name] = value
		return nil
	})
}

// Remove deletes a value.
func (v *Vault) Remove(ctx context.Context, name string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	return v.change(ctx, func(values map[string]string) error {
		if _, held := values[name]; !held {
			return absentValue(name).Then("landrail vault list")
		}
		delete(values, name)
		return nil
	})
}

func absentValue(name string) *fault.Error {
	return fault.New(fault.VaultMissing, "the vault holds no value named %s", name)
}

func (v *Vault) load() (record, map[string]string, error) {
	r, err := v.store.read()
	if err != nil {
		return r, nil, err
	}
	values := map[string]string{}
	if data, err := v.Unseal(r.Values); err != nil || json.Unmarshal(data, &values) != nil || values == nil {
		return r, nil, v.store.damaged()
	}
	return r, values, nil
}

func (v *Vault) change(ctx context.Context, edit func(values map[string]string) error) error {
	return v.store.alone(ctx, func() error {
		r, values, err := v.load()
		if err != nil {
			return err
		}
		if err := edit(values); err != nil {
			return err
		}
		data, err := json.Marshal(values)
		if err != nil {
			return err
		}
		r.Values, err = v.Seal(data)
		if err != nil {
			return err
		}
		return v.store.write(r)
	})
}
