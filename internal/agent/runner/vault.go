package runner

import (
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/vault"
)

// WithVault returns a Runner for profiles whose key or login is in the vault that open gives.
func (r *Runner) WithVault(open func() (*vault.Vault, error)) *Runner {
	with := *r
	with.vault = open
	return &with
}

func noVault() (*vault.Vault, error) {
	return nil, fault.New(fault.VaultLocked, "the vault is not open").Then("landrail vault unlock")
}

// openVault says in its refusal which agent is in need.
func (r *Runner) openVault(p agent.Profile) (*vault.Vault, error) {
	v, err := r.vault()
	if err != nil {
		why := fault.From(err)
		return nil, fault.New(why.Code, "agent %s needs the vault: %s", p.Name, why.Message).Then("%s", why.Next)
	}
	return v, nil
}

func (r *Runner) vaultKey(p agent.Profile) (string, error) {
	v, err := r.openVault(p)
	if err != nil {
		return "", err
	}
	key, err := v.Get(p.KeyVault)
	return strings.TrimSpace(key), err
}
