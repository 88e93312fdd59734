package execute

import "github.com/landrail/landrail/internal/task/identity"

// A Resolution is a Who in the shape that agentcli gives it.
type Resolution struct {
	Declared  *DeclaredIdentity `json:"declared_identity"`
	Resolved  *identity.Summary `json:"resolved_identity"`
	Principal string            `json:"principal_used"`
}

// Resolution has no identities for a task that declares none.
func (who *Who) Resolution() Resolution {
	r := Resolution{Declared: who.Declared, Principal: who.Principal}
	if who.Declared != nil {
		r.Resolved = &who.Identity
	}
	return r
}

// A Delegation is a chain that keeps to its task's policy. The chain may be empty.
type Delegation struct {
	Valid bool           `json:"valid"`
	Depth int            `json:"depth,omitempty"`
	Chain []identity.Hop `json:"chain,omitempty"`
}

// Delegation is always valid, because Whoami fails on a chain that breaks the policy.
func (who *Who) Delegation() Delegation {
	return Delegation{Valid: true, Depth: len(who.Identity.Chain), Chain: who.Identity.Chain}
}
