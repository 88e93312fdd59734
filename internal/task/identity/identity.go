// Package identity finds out who a task acts as, and fetches its credentials.
// It keeps them in memory and writes nothing.
package identity

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/task/manifest"
)

// A Summary is a resolved identity without its secrets, fit for the journal and for evidence.
type Summary struct {
	// Provider is the provider that resolved the identity.
	Provider string `json:"provider,omitempty"`
	// Subject is who the task acts as.
	Subject Subject `json:"subject"`
	// Trust is the identity's trust level.
	Trust Trust `json:"trust"`
	// Chain is the list of parties whose authority the task borrows, with the origin first.
	Chain []Hop `json:"delegation_chain,omitempty"`
	// Credentials are the credentials by name, without their values.
	Credentials map[string]Credential `json:"credentials,omitempty"`
	// Warnings are problems that did not stop the task.
	Warnings []string `json:"warnings,omitempty"`
}

// Subject is who the task acts as.
type Subject struct {
	// Principal is the manifest's name for the subject, or else the provider's. It can be empty.
	Principal string `json:"principal,omitempty"`
	// Asserted is the name that the provider vouches for.
	Asserted string `json:"asserted,omitempty"`
	// Issuer is who issued the credential.
	Issuer string `json:"issuer,omitempty"`
	// RunAs is the manifest's `run_as`.
	RunAs string `json:"run_as,omitempty"`
}

// Trust is the manifest's level, and that level capped by max_autonomy.
type Trust struct {
	// Declared is the level that the manifest declares.
	Declared manifest.Level `json:"declared_level,omitempty"`
	// Effective is that level after `max_autonomy` has capped it.
	Effective manifest.Level `json:"effective_level,omitempty"`
}

// A Credential describes a secret.
type Credential struct {
	// Kind is the kind of credential, such as `bearer`.
	Kind string `json:"kind"`
	// Audience is who the credential is meant for.
	Audience string `json:"audience,omitempty"`
	// Scopes are what the credential allows.
	Scopes []string `json:"scopes,omitempty"`
	// ExpiresAt is when the credential expires.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// A credential has its value. Only presentation encodes it.
type credential struct {
	Credential
	Value string `json:"value"`
}

// A grant is a provider's answer.
type grant struct {
	principal, issuer string
	chain             []Hop
	credentials       map[string]credential
	exports           []string // NAME=value, set whatever the bindings say
}

// Resolved is an identity with its credentials.
type Resolved struct {
	summary Summary
	grant   grant
	secrets []string
}

// Summary holds no secret.
func (r *Resolved) Summary() Summary { return r.summary }

// Secrets returns what to redact: the credentials, and whatever was spent to get them.
func (r *Resolved) Secrets() []string {
	return slices.DeleteFunc(
		slices.Compact(slices.Sorted(slices.Values(r.secrets))),
		func(secret string) bool { return secret == "" },
	)
}

// A request is one resolution under way.
type request struct {
	Sources
	id       manifest.Identity
	secrets  []string
	warnings []string
}

// secret reads a value, and remembers to redact it.
func (r *request) secret(ctx context.Context, from manifest.ValueFrom) (string, error) {
	value, err := r.Value(ctx, from)
	if err != nil {
		return "", err
	}
	r.secrets = append(r.secrets, value)
	if from.File != "" && readableByAll(r.path(from.File)) {
		r.warnings = append(r.warnings, "every user can read a credential's file; chmod 600 it")
	}
	return value, nil
}

// Resolve asks id's provider for credentials. With no provider it only restates
// the manifest. Its errors hold no secret.
func Resolve(ctx context.Context, id manifest.Identity, s Sources) (*Resolved, error) {
	if err := Runnable(id); err != nil {
		return nil, err
	}
	r := &request{Sources: s, id: id}
	granted, err := r.fetch(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	for _, held := range granted.credentials {
		r.secrets = append(r.secrets, held.Value)
	}
	redactor := redact.New(r.secrets...)
	if err != nil {
		why := fault.From(err)
		message := redactor.String(why.Message)
		for _, secret := range r.secrets {
			if secret != "" && len(secret) < redact.MinLength { // a server may have echoed it
				message = strings.ReplaceAll(message, secret, redact.Mask)
			}
		}
		return nil, &fault.Error{
			Code:    why.Code,
			Message: "identity " + cmp.Or(id.Ref, id.Provider) + ": " + message,
			Next:    why.Next,
		}
	}
	return &Resolved{summary: r.summarize(granted, redactor), grant: granted, secrets: r.secrets}, nil
}

// Runnable refuses, with no I/O, an identity that is invalid or that asks for
// what only a scheduler does. Call it before an approval is spent.
func Runnable(id manifest.Identity) error {
	settings, problems := configure(id)
	if len(problems) > 0 {
		return fault.New(fault.InvalidInput, "identity %s: %s: %s", id.Ref, problems[0].Path, problems[0].Message).
			Then("landrail task validate MANIFEST")
	}
	for _, setting := range []struct{ key, value, only string }{
		{"auth.cache", id.Auth.Cache, "none"},
		{"auth.refresh", id.Auth.Refresh, "never"},
		{"presentation.handoff", id.Presentation.Handoff, "none"},
	} {
		if setting.value != "" && setting.value != setting.only {
			return unsupported(id, setting.key, setting.value, setting.only)
		}
	}
	if strict, ok := settings.(stricter); ok {
		return strict.runnable(id)
	}
	return nil
}

func unsupported(id manifest.Identity, key, value, only string) error {
	return fault.New(fault.UnsupportedCapability,
		"identity %s: %s is %q, and landrail runs only %q", id.Ref, key, value, only).
		Then("set %s to %s in the manifest", key, only)
}

func (r *request) fetch(ctx context.Context) (grant, error) {
	settings, _ := configure(r.id) // Runnable has seen the problems
	granted, err := settings.fetch(ctx, r)
	if errors.Is(err, errAbsent) && !r.id.Auth.Required {
		r.warnings = append(r.warnings, "no credentials, which auth.required allows: a secret is missing")
		return grant{}, nil
	}
	if err != nil {
		return granted, err
	}
	if len(granted.chain) == 0 && claimsDelegation(r.id) {
		granted.chain = []Hop{{Kind: "subject", Principal: r.id.Subject.Principal, Grant: "declared"}}
	}
	return granted, checkChain(granted.chain, r.id.Auth.DelegationPolicy)
}

// summarize redacts whatever a server chose, in case it echoed a secret.
func (r *request) summarize(granted grant, redactor *redact.Redactor) Summary {
	declared, asserted := r.id.Subject, redactor.String(granted.principal)
	summary := Summary{
		Provider: r.id.Provider,
		Subject: Subject{
			Principal: cmp.Or(declared.Principal, asserted), Asserted: asserted,
			Issuer: cmp.Or(redactor.String(granted.issuer), declared.Issuer), RunAs: declared.RunAs,
		},
		Trust:       levels(r.id),
		Credentials: map[string]Credential{},
		Warnings:    r.warnings,
	}
	for _, hop := range granted.chain {
		hop.Principal = redactor.String(hop.Principal)
		summary.Chain = append(summary.Chain, hop)
	}
	for name, held := range granted.credentials {
		described := held.Credential
		described.Scopes = nil
		for _, scope := range held.Scopes {
			described.Scopes = append(described.Scopes, redactor.String(scope))
		}
		summary.Credentials[name] = described
	}
	return summary
}

// levels returns id's trust, with no I/O. A profile that names no level is supervised.
func levels(id manifest.Identity) Trust {
	trust := Trust{Declared: id.Trust.Level, Effective: id.Trust.Level}
	if id.Provider != "" {
		trust.Effective = cmp.Or(trust.Declared, "supervised")
	}
	if limit := id.Trust.Constraints.MaxAutonomy; limit != "" && limit.Below(trust.Effective) {
		trust.Effective = limit
	}
	return trust
}
