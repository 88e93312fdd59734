package runner

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/adapter"
)

// subscriptionPrefix begins a token from `claude setup-token`, wherever it is kept.
const subscriptionPrefix = "sk-ant-oat"

// payingVariables may hold the key or token that pays for p, in the CLI's own order of preference.
func payingVariables(p agent.Profile, vendor *adapter.Vendor) []string {
	names := slices.Concat([]string{vendor.BearerVariable}, vendor.KeyVariables, []string{vendor.SubscriptionVariable})
	switch {
	case p.KeyEnv != "":
		return []string{p.KeyEnv}
	case p.Auth == authLogin:
		names = names[len(names)-1:]
	case p.Auth == authKey:
		names = names[:len(names)-1]
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// tokenVariable names the variable in which the CLI would take key, if that is a token and not an API key.
func (r *Runner) tokenVariable(vendor *adapter.Vendor, key string) string {
	if strings.HasPrefix(key, subscriptionPrefix) {
		return vendor.SubscriptionVariable
	}
	for _, name := range []string{vendor.BearerVariable, vendor.SubscriptionVariable} {
		if name != "" && key != "" && r.firstSet([]string{name}) == key {
			return name
		}
	}
	return ""
}

// keyPayer says which kind of account key belongs to.
func (r *Runner) keyPayer(vendor *adapter.Vendor, key string) agent.Payer {
	if name := r.tokenVariable(vendor, key); name != "" && name == vendor.SubscriptionVariable {
		return agent.PayerSubscription
	}
	return agent.PayerKey
}

// tokenStandsForLogin reports whether p asks for a login, has none stored, and has a subscription's token exported.
func (r *Runner) tokenStandsForLogin(p agent.Profile) bool {
	vendor, err := loginVendor(p)
	return err == nil && vendor.SubscriptionVariable != "" && !p.LoginVault && p.KeyEnv+p.KeyVault == "" &&
		r.firstSet([]string{vendor.SubscriptionVariable}) != "" && !r.HasLogin(p)
}
