package runner

import (
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/agent/cloud"
	"github.com/landrail/landrail/internal/base/fault"
)

// checkService keeps the source from going to the vendor when the person has pointed the CLI at a cloud that
// landrail lacks. A profile that says how it pays is not affected.
func (r *Runner) checkService(p agent.Profile) error {
	variable := r.cloudSetup(p).UnsupportedService()
	if variable == "" || p.Auth+p.BaseURL != "" {
		return nil
	}
	return fault.New(fault.UnsupportedCapability,
		"agent %s is set up to pay through %s, which landrail does not support", p.Name, variable).
		Then("set agents.%s.provider in your config.yaml, or its `auth` to pay Anthropic itself", p.Name)
}

// checkSettingsAddress keeps a gateway's key, and the source, from going to
// another server when only the CLI's own settings name the gateway.
func (r *Runner) checkSettingsAddress(p agent.Profile, vendor *adapter.Vendor, key string) error {
	if p.BaseURL != "" || len(vendor.URLVariables) == 0 {
		return nil
	}
	setup, variable := cloud.SetupOf(r.host, p.Adapter), vendor.URLVariables[0]
	address, exported := setup.Address(variable), r.firstSet(vendor.URLVariables)
	if address == "" || address == exported || sameServer(address, exported) || sameServer(address, vendor.BaseURL) {
		return nil
	}
	holdsKey := func(name string) bool { return setup.Variable(name) == key }
	if p.KeyEnv+p.KeyVault != "" && !slices.ContainsFunc(payingVariables(agent.Profile{}, vendor), holdsKey) {
		return nil // a key that the CLI never sends to that address
	}
	// The address is not shown, because it may hold a credential.
	return fault.New(fault.InvalidConfig,
		"agent %s: its CLI's own settings name an address for its API, and its key would go to another", p.Name).
		Then("export %s with that address, or set agents.%s.base_url in your config.yaml", variable, p.Name)
}
