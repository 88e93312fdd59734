package app

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/store/vault"
)

// A VaultReport describes an unlocked vault. It holds no value.
type VaultReport struct {
	Guard vault.Guard `json:"guard"`
	Until time.Time   `json:"unlocked_until"`
	Names []string    `json:"names"`
}

// vaultEvent is what the journal learns of the vault: not even a name.
type vaultEvent struct {
	Action string `json:"action"`
}

// vault keeps an unlock in Linux's shared memory, of which every sandbox has
// its own, and elsewhere in the user's temporary folder.
func (a *App) vault() vault.Store {
	memory := "/dev/shm"
	if runtime.GOOS != "linux" {
		memory = os.TempDir()
	}
	return vault.Store{
		Dir:     filepath.Join(proc.Resolved(a.paths.State), "vault"),
		Runtime: filepath.Join(memory, fmt.Sprintf("landrail-vault-%d", os.Geteuid())),
	}
}

// vaultValue fails with the command that would make the value available.
func (a *App) vaultValue(name string) (string, error) {
	v, err := a.vault().Open()
	if err != nil {
		return "", err
	}
	return v.Get(name)
}

// vaultSecrets lists what output must not show. A vault that is shut gives none.
func (a *App) vaultSecrets() []string {
	v, err := a.vault().Open()
	if err != nil {
		return nil
	}
	values, _ := v.Values() // what cannot be read is given to no one
	return slices.Collect(maps.Values(values))
}

// InitVault makes the vault, and leaves it unlocked for a time.
func (a *App) InitVault(ctx context.Context, guard vault.Guard, passphrase vault.Ask, lasting time.Duration) error {
	if _, err := a.state(ctx); err != nil {
		return err
	}
	return a.noteVault(ctx, "init", a.vault().Init(ctx, guard, passphrase, lasting))
}

// UnlockVault opens the vault to every landrail of this user for a time.
func (a *App) UnlockVault(ctx context.Context, passphrase vault.Ask, lasting time.Duration) error {
	return a.noteVault(ctx, "unlock", a.vault().Unlock(ctx, passphrase, lasting))
}

// LockVault ends an unlock, if there is one.
func (a *App) LockVault(ctx context.Context) error {
	if _, err := a.vault().Open(); fault.Is(err, fault.VaultMissing) {
		return err
	}
	return a.noteVault(ctx, "lock", a.vault().Lock())
}

// SetVaultValue asks for the value only once it could be stored.
func (a *App) SetVaultValue(ctx context.Context, name string, ask func() (string, error)) error {
	if err := vault.CheckName(name); err != nil {
		return err
	}
	v, err := a.vault().Open()
	if err != nil {
		return err
	}
	value, err := ask()
	if err != nil {
		return err
	}
	return a.noteVault(ctx, "set", v.Set(ctx, name, value))
}

// RemoveVaultValue deletes a value.
func (a *App) RemoveVaultValue(ctx context.Context, name string) error {
	v, err := a.vault().Open()
	if err != nil {
		return err
	}
	return a.noteVault(ctx, "remove", v.Remove(ctx, name))
}

// Vault describes the vault, which must be unlocked: its names are sealed too.
func (a *App) Vault() (*VaultReport, error) {
	v, err := a.vault().Open()
	if err != nil {
		return nil, err
	}
	values, err := v.Values()
	if err != nil {
		return nil, err
	}
	return &VaultReport{
		Guard: v.Guard,
		Until: v.Until,
		Names: append([]string{}, slices.Sorted(maps.Keys(values))...),
	}, nil
}

// noteVault records an action unless it failed.
func (a *App) noteVault(ctx context.Context, action string, failure error) error {
	if failure != nil {
		return failure
	}
	return note(ctx, a, "vault", "vault_changed", vaultEvent{Action: action})
}
