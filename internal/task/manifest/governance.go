package manifest

import (
	"encoding/json"
	"slices"
)

// A Level is how far a principal is trusted.
type Level string

var levels = []Level{"untrusted", "restricted", "supervised", "autonomous"}

// Below reports whether l is less than other. No level at all is below every one.
func (l Level) Below(other Level) bool { return slices.Index(levels, l) < slices.Index(levels, other) }

// An Object is one whose keys the manifest's author chooses.
type Object map[string]json.RawMessage

// ValueFrom names where a value is found. Exactly one field is set.
type ValueFrom struct {
	Env     string `json:"env,omitempty"`
	File    string `json:"file,omitempty"`
	Literal string `json:"literal,omitempty"`
	Command string `json:"command,omitempty"`
	// Vault is our extension: the name of an entry in the user's vault.
	Vault string `json:"vault,omitempty"`
}

// Identity says who a task acts as. With no Provider, none runs. A flat identity
// of version 0.1 is in Subject and Attestation.
type Identity struct {
	Ref          string       `json:"ref,omitempty"`
	Provider     string       `json:"provider,omitempty"`
	Scope        string       `json:"scope,omitempty"`
	Subject      Subject      `json:"subject,omitzero"`
	Auth         Auth         `json:"auth,omitzero"`
	Trust        Trust        `json:"trust,omitzero"`
	Presentation Presentation `json:"presentation,omitzero"`
	Attestation  string       `json:"attestation,omitempty"`
}

// Subject is the principal.
type Subject struct {
	Kind           string `json:"kind,omitempty"`
	Principal      string `json:"principal,omitempty"`
	DisplayName    string `json:"display_name,omitempty"`
	Issuer         string `json:"issuer,omitempty"`
	RunAs          string `json:"run_as,omitempty"`
	DelegationMode string `json:"delegation_mode,omitempty"`
	Attributes     Object `json:"attributes,omitempty"`
}

// Auth is what a provider is asked for. Each provider decodes ProviderConfig and Inputs for itself.
type Auth struct {
	Mode             string            `json:"mode,omitempty"`
	Scopes           []string          `json:"scopes,omitempty"`
	Audience         string            `json:"audience,omitempty"`
	Resource         string            `json:"resource,omitempty"`
	Cache            string            `json:"cache,omitempty"`
	Refresh          string            `json:"refresh,omitempty"`
	Required         bool              `json:"required"`
	ProviderConfig   Object            `json:"provider_config,omitempty"`
	Inputs           Object            `json:"inputs,omitempty"`
	DelegationPolicy *DelegationPolicy `json:"delegation_policy,omitempty"`
}

// DelegationPolicy limits a chain of delegations.
type DelegationPolicy struct {
	MaxDepth           int      `json:"max_depth,omitempty"`
	AllowedDelegators  []string `json:"allowed_delegators,omitempty"`
	RequireGrantPerHop bool     `json:"require_grant_per_hop"`
}

// Trust is the level that a manifest declares.
type Trust struct {
	Level       Level            `json:"level,omitempty"`
	Constraints TrustConstraints `json:"constraints,omitzero"`
}

// TrustConstraints say what happens when the level falls short.
type TrustConstraints struct {
	Escalation           string `json:"escalation,omitempty"` // fail, human-approval or log-and-proceed
	MaxAutonomy          Level  `json:"max_autonomy,omitempty"`
	EscalationTimeout    string `json:"escalation_timeout,omitempty"`
	RequireJustification bool   `json:"require_justification,omitempty"`
}

// Presentation says how credentials reach the task.
type Presentation struct {
	Bindings         []Binding `json:"bindings,omitempty"`
	Handoff          string    `json:"handoff,omitempty"`
	Cleanup          string    `json:"cleanup,omitempty"`
	DefaultRedaction *bool     `json:"default_redaction,omitempty"`
}

// A Binding hands one value of the provider's result to the task.
type Binding struct {
	Source   string        `json:"source"`
	Target   BindingTarget `json:"target"`
	Required bool          `json:"required,omitempty"`
	Redact   *bool         `json:"redact,omitempty"`
	Format   string        `json:"format,omitempty"` // raw, json or base64
}

// BindingTarget is where a value arrives.
type BindingTarget struct {
	Kind string `json:"kind"` // env, file, stdin or none
	Name string `json:"name,omitempty"`
	// Prefix begins the name of a file that has no Name.
	Prefix string `json:"prefix,omitempty"`
	// ExposeAs names the variable that gets a file's path.
	ExposeAs string `json:"expose_as,omitempty"`
}

// Proof says how to verify that someone authorized the manifest.
type Proof struct {
	Ref               string       `json:"ref"`
	Method            string       `json:"method"` // none, jwt, detached-signature or certificate
	Issuer            string       `json:"issuer,omitempty"`
	Audience          string       `json:"audience,omitempty"`
	JWKSURI           string       `json:"jwks_uri,omitempty"`
	PublicKey         string       `json:"public_key,omitempty"`
	AllowedSigners    string       `json:"allowed_signers,omitempty"`
	Principal         string       `json:"principal,omitempty"`
	Namespace         string       `json:"namespace,omitempty"`
	CACertificate     string       `json:"ca_certificate,omitempty"`
	CACertificateFrom *ValueFrom   `json:"ca_certificate_from,omitempty"`
	Proof             *ProofSource `json:"proof,omitempty"`
	Claims            Object       `json:"claims,omitempty"`
	Verify            Requirement  `json:"verify,omitzero"`
}

// ProofSource is where the proof is found.
type ProofSource struct {
	ValueFrom ValueFrom `json:"value_from"`
}

// A Requirement that is inherited as true stays true.
type Requirement struct {
	Required bool `json:"required"`
}

// Authorization names the policy engine that is asked before a task runs.
type Authorization struct {
	Ref            string   `json:"ref"`
	Provider       string   `json:"provider"` // none or opa
	ProviderConfig Object   `json:"provider_config,omitempty"`
	OnError        string   `json:"on_error,omitempty"` // deny or warn
	Request        Request  `json:"request,omitzero"`
	Decision       Decision `json:"decision,omitzero"`
}

// Request chooses the sections that a policy is shown.
type Request struct {
	Include []string `json:"include,omitempty"`
}

// Decision maps a policy's answers to outcomes.
type Decision struct {
	AllowValues    []string `json:"allow_values,omitempty"`
	DenyValues     []string `json:"deny_values,omitempty"`
	EscalateValues []string `json:"escalate_values,omitempty"`
}

// Evidence is what a manifest asks of a task's evidence.
type Evidence struct {
	Ref            string      `json:"ref"`
	Provider       string      `json:"provider"`
	Methods        []string    `json:"methods,omitempty"`
	ProviderConfig Object      `json:"provider_config,omitempty"`
	Payload        Payload     `json:"payload,omitzero"`
	Verify         Requirement `json:"verify,omitzero"`
}

// Payload is what a manifest asks evidence to hold.
type Payload struct {
	Bind    []string `json:"bind,omitempty"`
	Context Object   `json:"context,omitempty"`
	Format  string   `json:"format,omitempty"`
}
