// Package policy decides whether a task may run: by its trust level, and by
// asking the policy engine that its manifest names.
package policy

import (
	"cmp"
	"fmt"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/manifest"
)

// An Outcome is what a decision comes to.
type Outcome string

// The outcomes. Deny always comes with an error.
const (
	Permit   Outcome = "permit"
	Deny     Outcome = "deny"
	Escalate Outcome = "require-escalation" // the task runs only on a person's approval
)

// A Decision is audit-safe.
type Decision struct {
	// Outcome is the decision.
	Outcome Outcome `json:"decision"`
	// Provider is the policy engine that was asked.
	Provider string `json:"provider,omitempty"`
	// Reason is the reason for the decision.
	Reason string `json:"reason,omitempty"`
	// Warning is a problem in spite of which the task was permitted.
	Warning string `json:"warning,omitempty"`

	// Required is the trust level that the contract requires.
	Required manifest.Level `json:"required_level,omitempty"`
	// Effective is the trust level that the identity has.
	Effective manifest.Level `json:"effective_level,omitempty"`
}

func trustOf(t manifest.Task) manifest.Trust {
	if t.Identity == nil {
		return manifest.Trust{}
	}
	return t.Identity.Trust
}

// level is the provider's level, or else the declared one, capped by max_autonomy.
func level(t manifest.Task, resolved manifest.Level) manifest.Level {
	trust := trustOf(t)
	resolved = cmp.Or(resolved, trust.Level)
	if ceiling := trust.Constraints.MaxAutonomy; ceiling != "" && ceiling.Below(resolved) {
		return ceiling
	}
	return resolved
}

// Trust holds the level that the identity's provider gave, if any, to the contract's.
func Trust(t manifest.Task, effective manifest.Level) (Decision, error) {
	d := Decision{Outcome: Permit, Required: t.Contract.RequiredTrustLevel, Effective: level(t, effective)}
	if !d.Effective.Below(d.Required) {
		return d, nil
	}
	d.Reason = fmt.Sprintf(
		"task %s requires the trust level %s, and has %s",
		t.ID,
		d.Required,
		cmp.Or(d.Effective, "none"),
	)
	strict, escalation := t.Contract.TrustEnforcement == "strict", trustOf(t).Constraints.Escalation
	switch {
	case strict && escalation == "human-approval":
		d.Outcome = Escalate
	case strict:
		d.Outcome = Deny
		return d, fault.New(fault.TrustLevelInsufficient, "%s", d.Reason).
			Then("give the task an identity of that level, or set its trust.constraints.escalation to human-approval")
	case t.Contract.TrustEnforcement == "advisory" || escalation == "log-and-proceed":
		d.Warning = d.Reason
	}
	return d, nil
}
