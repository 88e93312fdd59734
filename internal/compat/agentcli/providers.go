package agentcli

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/policy"
)

type policyCapabilities struct {
	Decisions  []policy.Outcome `json:"decision_kinds"`
	Escalation bool             `json:"escalation"`
}

type identityProvider struct {
	Name         string                `json:"name"`
	Capabilities identity.Capabilities `json:"capabilities"`
}

type providerParams struct {
	Provider string `json:"provider"`
}

type verifierParams struct {
	Method string `json:"method"`
}

// providerMethods say what a manifest's profiles may name.
func providerMethods() []method {
	identities := identity.Providers()
	var described []identityProvider
	for _, name := range names(identities) {
		described = append(described, identityProvider{Name: name, Capabilities: identities[name]})
	}
	policies := map[string]policyCapabilities{
		"none": {Decisions: []policy.Outcome{policy.Permit}, Escalation: false},
		"opa":  {Decisions: []policy.Outcome{policy.Permit, policy.Deny, policy.Escalate}, Escalation: true},
	}
	evidence := map[string][]string{"none": {"none"}, "ssh": {"ssh-signature"}}
	verifiers := []string{"none", "jwt", "detached-signature", "certificate"}
	return []method{
		define("identity.providers", "List the providers of identities", listing(described)),
		define("identity.schema", "Say what one of them can do", capabilities(identities)),
		define("authorization.providers", "List the policy engines", listing(names(policies))),
		define("authorization.schema", "Say what one of them can decide", capabilities(policies)),
		define("evidence.providers", "List the providers of evidence", listing(names(evidence))),
		define("evidence.schema", "Say how one of them signs", func(_ context.Context, p providerParams) (any, error) {
			return struct {
				outcome
				providerParams
				Methods []string `json:"methods"`
			}{
				outcome:        success,
				providerParams: p,
				Methods:        evidence[p.Provider],
			}, oneOf("provider", p.Provider, names(evidence))
		}),
		define("authorizationProof.methods", "List the methods of proof", constant(struct {
			outcome
			Methods []string `json:"methods"`
		}{outcome: success, Methods: verifiers})),
		define(
			"authorizationProof.schema",
			"Name the verifier of one of them",
			func(_ context.Context, p verifierParams) (any, error) {
				return struct {
					outcome
					verifierParams
					Verifier string `json:"verifier"`
				}{outcome: success, verifierParams: p, Verifier: p.Method}, oneOf("method", p.Method, verifiers)
			},
		),
	}
}

func listing[T any](providers []T) func(context.Context, struct{}) (any, error) {
	return constant(struct {
		outcome
		Providers []T `json:"providers"`
	}{outcome: success, Providers: providers})
}

func capabilities[T any](of map[string]T) func(context.Context, providerParams) (any, error) {
	return func(_ context.Context, p providerParams) (any, error) {
		return struct {
			outcome
			providerParams
			Capabilities T `json:"capabilities"`
		}{outcome: success, providerParams: p, Capabilities: of[p.Provider]}, oneOf("provider", p.Provider, names(of))
	}
}

func names[T any](of map[string]T) []string { return slices.Sorted(maps.Keys(of)) }

func oneOf(param, value string, choices []string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return badParams("%s must be one of %s", param, strings.Join(choices, ", "))
}
