package approval

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/store/sign"
)

// Namespace keeps an approval's signature from being good for anything else.
const Namespace = "landrail-approval"

// format is the version of statements, journal entries and request files.
const format = 1

// A Statement is what an approver signs.
type Statement struct {
	// Version is the version of the format.
	Version int `json:"v"`
	// ID is the approval's id.
	ID string `json:"approval_id"`
	// Workflow is the workflow's id in the manifest.
	Workflow string `json:"workflow_id"`
	// Task is the task's id in the manifest.
	Task string `json:"task_id"`
	// TaskHash is the digest of everything that the approval binds.
	TaskHash string `json:"task_hash"`
	// Risk is the risk that the manifest declares.
	Risk string `json:"risk_level"`
	// Scope is the rule on who may approve.
	Scope string `json:"approver_scope,omitempty"`
	// Team is true if only a team's worker can use the approval.
	Team bool `json:"team,omitempty"`
	// Approver is the name of the person who approved.
	Approver string `json:"approver,omitempty"`
	// Reason is the reason that the approver gave.
	Reason string `json:"reason,omitempty"`
	// GrantedAt is when the approval was given.
	GrantedAt time.Time `json:"granted_at,omitzero"`
	// ExpiresAt is when the approval expires.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// A Grant is a statement with its signature. It is audit-safe.
type Grant struct {
	Statement
	// Fingerprint is the fingerprint of the key that signed the approval.
	Fingerprint string `json:"key_fingerprint,omitempty"`
	// Signature is the SSH signature.
	Signature string `json:"signature,omitempty"`
}

// An Approver is a person about to sign.
type Approver struct {
	Signer *sign.Signer
	Trust  sign.Trust
	Name   string // "" is the signer's principal
	Reason string
	TTL    int // seconds; 0 is as long as the task allows
}

var idPattern = lazyregexp.New(`^a[0-9a-f]{12}$`)

// IsID reports whether an id has the form of an approval's.
func IsID(id string) bool { return idPattern().MatchString(id) }

func newStatement(b Binding, terms Terms) Statement {
	var random [6]byte
	rand.Read(random[:])
	return Statement{
		Version: format, ID: fmt.Sprintf("a%x", random), Workflow: b.Workflow, Task: b.Task, TaskHash: b.Digest(),
		Risk: terms.Risk, Scope: terms.Scope, Team: b.Team,
	}
}

func (s Statement) signed() []byte {
	data, _ := json.Marshal(s) // its times were parsed from JSON or are near now
	return data
}

// sign gives no grant that would be refused when it is used.
func (a Approver) sign(s Statement, terms Terms, now time.Time) (Grant, error) {
	life, err := terms.life(a.TTL)
	if err != nil {
		return Grant{}, err
	}
	if err := safetext.Check(a.Name + a.Reason); err != nil {
		return Grant{}, fault.New(fault.InvalidInput, "the approver or the reason: %w", err).
			Then("type it again as plain text")
	}
	s.Approver, s.Reason = cmp.Or(a.Name, a.Signer.Principal()), a.Reason
	s.GrantedAt = now.UTC().Truncate(time.Millisecond)
	s.ExpiresAt = s.GrantedAt.Add(life)
	if err := terms.admit(s); err != nil {
		return Grant{}, err
	}
	grant := Grant{Statement: s, Fingerprint: a.Signer.Fingerprint()}
	grant.Signature, err = a.Signer.Sign(Namespace, s.signed())
	if err != nil {
		return Grant{}, err
	}
	if _, err := a.Trust.Verify(s.Approver, Namespace, s.signed(), grant.Signature); err != nil {
		section := "signing"
		if s.Team {
			section = "team"
		}
		return Grant{}, fault.New(fault.ApprovalSignatureInvalid,
			"the key %s may not approve as %s: %w", grant.Fingerprint, s.Approver, err).
			Then("list the key under that name in the file that %s.allowed_signers names in your config.yaml", section)
	}
	return grant, nil
}

func (g Grant) verify(trust sign.Trust, terms Terms, now time.Time) error {
	signed, err := trust.Verify(g.Approver, Namespace, g.signed(), g.Signature)
	switch {
	case err != nil:
	case signed.Fingerprint != g.Fingerprint:
		err = fmt.Errorf("it names another key than %s, which signed it", signed.Fingerprint)
	case g.GrantedAt.After(now.Add(time.Minute)): // which would stretch the task's timeout
		err = fmt.Errorf("it is dated in the future, %s", g.GrantedAt.Format(time.RFC3339))
	default:
		return terms.admit(g.Statement)
	}
	return fault.New(fault.ApprovalSignatureInvalid,
		"approval %s is not validly signed by %s: %w", g.ID, g.Approver, err).
		Then("landrail task approvals revoke %s", g.ID)
}
