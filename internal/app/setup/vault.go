package setup

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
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

// InitVault makes the vault, and leaves it unlocked for a time.
func (svc *Service) InitVault(
	ctx context.Context,
	guard vault.Guard,
	passphrase vault.Ask,
	period time.Duration,
) error {
	if _, err := svc.OpenEngine(ctx); err != nil {
		return err
	}
	return svc.noteVault(ctx, "init", svc.VaultStore().Init(ctx, guard, passphrase, period))
}

// UnlockVault opens the vault to every landrail of this user for a time.
func (svc *Service) UnlockVault(ctx context.Context, passphrase vault.Ask, period time.Duration) error {
	return svc.noteVault(ctx, "unlock", svc.VaultStore().Unlock(ctx, passphrase, period))
}

// LockVault ends an unlock, if there is one.
func (svc *Service) LockVault(ctx context.Context) error {
	if _, err := svc.VaultStore().Open(); fault.Is(err, fault.VaultMissing) {
		return err
	}
	return svc.noteVault(ctx, "lock", svc.VaultStore().Lock())
}

// SetVaultValue asks for the value only once it could be stored.
func (svc *Service) SetVaultValue(ctx context.Context, name string, ask func() (string, error)) error {
	if err := vault.CheckName(name); err != nil {
		return err
	}
	v, err := svc.VaultStore().Open()
	if err != nil {
		return err
	}
	value, err := ask()
	if err != nil {
		return err
	}
	return svc.noteVault(ctx, "set", v.Set(ctx, name, value))
}

// RemoveVaultValue deletes a value.
func (svc *Service) RemoveVaultValue(ctx context.Context, name string) error {
	v, err := svc.VaultStore().Open()
	if err != nil {
		return err
	}
	return svc.noteVault(ctx, "remove", v.Remove(ctx, name))
}

// Vault describes the vault, which must be unlocked: its names are sealed too.
func (svc *Service) Vault() (*VaultReport, error) {
	v, err := svc.VaultStore().Open()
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
func (svc *Service) noteVault(ctx context.Context, action string, failure error) error {
	if failure != nil {
		return failure
	}
	return svc.Note(ctx, "vault", "vault_changed", vaultEvent{Action: action})
}
