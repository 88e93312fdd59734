package identity

import (
	"slices"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/manifest"
)

// A Hop is one party whose authority the task borrows. A chain starts at the origin.
type Hop struct {
	// Kind is the kind of party, such as `subject`, `actor` or `role`.
	Kind string `json:"kind"`
	// Principal is the party's name. It is empty behind an opaque token.
	Principal string `json:"principal"`
	// Grant is how the party passed its authority on.
	Grant string `json:"grant"`
	// Validated is true if a service accepted the grant, or if its signature was checked.
	Validated bool `json:"validated"`
}

var jwtAlgorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512,
}

// A party is a token's subject, with whoever acts for it (RFC 8693, section 4.1).
type party struct {
	Subject string `json:"sub"`
	Actor   *party `json:"act"`
}

// partyOf reads a token for a service to verify; what it says counts only
// once the service has accepted it. An opaque one names nobody.
func partyOf(token string) (named party, err error) {
	parsed, err := jwt.ParseSigned(
		token,
		append([]jose.SignatureAlgorithm{jose.EdDSA, jose.HS256, jose.HS384, jose.HS512}, jwtAlgorithms...),
	)
	if err == nil && parsed.UnsafeClaimsWithoutVerification(&named) != nil {
		return party{}, fault.New(fault.DelegationInvalid, "the token's sub and act claims cannot be read").
			Then("use another credential")
	}
	return named, nil
}

// hops lists the subject and then its actors. The claim nests the earliest one deepest.
func (p party) hops(grant string) []Hop {
	var chain []Hop
	for actor := p.Actor; actor != nil; actor = actor.Actor {
		chain = append(chain, Hop{Kind: "actor", Principal: actor.Subject, Grant: "act", Validated: true})
	}
	chain = append(chain, Hop{Kind: "subject", Principal: p.Subject, Grant: grant, Validated: true})
	slices.Reverse(chain)
	return chain
}

func claimsDelegation(id manifest.Identity) bool {
	mode := id.Subject.DelegationMode
	return id.Provider != "" && (mode != "" && mode != "none" || id.Auth.Mode == "delegated")
}

func checkChain(chain []Hop, policy *manifest.DelegationPolicy) error {
	if policy == nil {
		policy = &manifest.DelegationPolicy{RequireGrantPerHop: true}
	}
	invalid := func(format string, args ...any) error {
		return fault.New(fault.DelegationInvalid, format, args...).
			Then("use another credential, or change auth.delegation_policy")
	}
	if policy.MaxDepth > 0 && len(chain) > policy.MaxDepth {
		return invalid("the delegation chain has %d hops, and max_depth is %d", len(chain), policy.MaxDepth)
	}
	for i, hop := range chain {
		switch {
		case slices.Contains(chain[:i], hop):
			return invalid("the delegation chain passes through %q twice", hop.Principal)
		case len(policy.AllowedDelegators) > 0 && hop.Principal == "":
			return invalid("hop %d names nobody, so allowed_delegators cannot be checked", i+1)
		case len(policy.AllowedDelegators) > 0 && !slices.Contains(policy.AllowedDelegators, hop.Principal):
			return invalid("%q is not among allowed_delegators", hop.Principal)
		case policy.RequireGrantPerHop && !hop.Validated:
			return invalid("the manifest declares a delegation, and the credential shows no grant for it")
		}
	}
	return nil
}
