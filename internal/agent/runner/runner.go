// Package runner runs coding agents' CLIs in the sandbox, and reports what came
// of each call. It also keeps the record of vetted profiles, and the
// subscription logins that were made for landrail.
//
// An API key never enters the sandbox. A login does, so the agent can read it.
package runner

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/store/vault"
)

// A Runner calls agents for one user. It is safe for concurrent use.
type Runner struct {
	host     proc.Env
	backend  sandbox.Backend
	stateDir string
	redactor *redact.Redactor
	vault    func() (*vault.Vault, error)
	// policyRoot is "" for the machine's own.
	policyRoot string
}

// New returns a Runner that starts every CLI through backend, and adds
// the secrets of each profile that it calls to redactor.
func New(host proc.Env, backend sandbox.Backend, stateDir string, redactor *redact.Redactor) *Runner {
	return &Runner{host: host, backend: backend, stateDir: stateDir, redactor: redactor, vault: noVault}
}

// Ready says who pays for p's calls, or why none can be made. It starts and
// writes nothing.
func (r *Runner) Ready(p agent.Profile) (agent.Payer, error) {
	cli, err := r.installed(p)
	if err != nil {
		return "", err
	}
	if _, err := r.policyOf(p); err != nil {
		return "", err
	}
	if err := r.checkPassedKeys(p); err != nil {
		return "", err
	}
	if p.Provider != "" {
		return r.providerPayer(p)
	}
	vendor := cli.Vendor()
	if vendor == nil {
		return agent.PayerOwn, nil
	}
	if len(vendor.KeyVariables) == 0 {
		return "", fault.New(fault.InvalidConfig,
			"agent %s serves several providers, and its profile names no model", p.Name).
			Then("set agents.%s.model to PROVIDER/MODEL in your config.yaml", p.Name)
	}
	if err := r.checkCodexSettings(p); err != nil {
		return "", err
	}
	if err := r.checkService(p); err != nil {
		return "", err
	}
	if r.usesLogin(p) {
		if _, err := r.store(p, vendor).Load(); err != nil {
			return "", err
		}
		return agent.PayerLogin, nil
	}
	if key, err := r.key(p, vendor); err != nil {
		return "", err
	} else if key != "" {
		if _, err := r.upstream(p, vendor); err != nil {
			return "", err
		}
		if err := r.checkSettingsAddress(p, vendor, key); err != nil {
			return "", err
		}
		return r.keyPayer(vendor, key), nil
	}
	if err := r.unsupportedPayment(p, vendor); err != nil {
		return "", err
	}
	variables := keyVariables(p, vendor)
	if p.Auth == authKey || vendor.LoginArgs == nil {
		return "", fault.New(fault.AuthMissing,
			"agent %s needs an API key in %s", p.Name, strings.Join(variables, " or ")).
			Then("export %s=<your key>", variables[0])
	}
	return "", fault.New(fault.AuthMissing,
		"agent %s has no login for landrail and no API key in %s", p.Name, strings.Join(variables, " or ")).
		Then("landrail agents login %s", p.Name)
}

// usesLogin holds for a damaged login too: a key that merely lies about must
// not move a subscriber to metered billing.
func (r *Runner) usesLogin(p agent.Profile) bool {
	return p.Auth == authLogin && !r.tokenStandsForLogin(p) || p.Auth == "" && r.HasLogin(p)
}

// Secrets lists what must be redacted for p: its keys, used or not, the tokens
// of its login, and the secrets among its declared variables.
func (r *Runner) Secrets(p agent.Profile) []string {
	secrets := redact.Declared(r.host, p.Env)
	cli, err := adapterFor(p)
	if err != nil || cli.Vendor() == nil {
		return secrets
	}
	for _, name := range credentialVariables(p, cli.Vendor()) {
		if value := r.host.Get(name); value != "" {
			secrets = append(secrets, value)
		}
	}
	if key, _ := r.key(p, cli.Vendor()); key != "" { // one that cannot be read is never used
		secrets = append(secrets, key)
	}
	if !r.HasLogin(p) {
		return secrets
	}
	credential, _ := r.store(p, cli.Vendor()).Load() // a login that cannot be read is never lent
	return append(secrets, credential.Tokens()...)
}

// installed returns p's adapter if its program and its paths exist.
func (r *Runner) installed(p agent.Profile) (adapter.Adapter, error) {
	cli, err := adapterFor(p)
	if err != nil {
		return nil, err
	}
	if _, err := r.host.LookPath(p.Command[0]); err != nil || !filepath.IsAbs(p.Command[0]) {
		return nil, fault.New(fault.AgentMissing,
			"agent %s: the program %s is missing or not executable", p.Name, p.Command[0]).
			Then("install it, or set agents.%s.command in your config.yaml", p.Name)
	}
	for _, path := range p.Read {
		if _, err := os.Stat(path); err != nil {
			return nil, invalidProfile(p, "`read`: %w", err)
		}
	}
	return cli, nil
}

func (r *Runner) key(p agent.Profile, vendor *adapter.Vendor) (string, error) {
	if p.KeyVault != "" {
		return r.vaultKey(p)
	}
	return r.firstSet(payingVariables(p, vendor)), nil
}

// statePath is where a record of that kind is kept for p.
func statePath(stateDir, kind string, p agent.Profile) string {
	return filepath.Join(stateDir, "agents", kind, url.PathEscape(p.Name)+".json")
}
