package execute

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/policy"
	"github.com/landrail/landrail/internal/task/proof"
)

// A Gate is one execution on its way to running. It passes gate, then prove,
// and, once its identity is resolved, authorize.
type Gate struct {
	Task    manifest.Task
	Binding approval.Binding
	// Source is the manifest's path or name, for the inbox; "" if it has none.
	Source    string
	Execution string
	// ApprovalID, if set, is the only grant that may be spent.
	ApprovalID string

	approve Approver
}

// Passed is what let an execution through. It is audit-safe.
type Passed struct {
	// Approval is the approval that this execution used.
	Approval *approval.Grant `json:"approval_used,omitempty"`
	// Proof is the result of verifying the manifest's proof.
	Proof *proof.Summary `json:"authorization_proof,omitempty"`
	// Trust is the result of comparing the trust levels.
	Trust *policy.Decision `json:"trust,omitempty"`
	// Authorization is the policy engine's decision.
	Authorization *policy.Decision `json:"authorization,omitempty"`
	// Request is the id of the request in the inbox, when the code is `approval_required`.
	Request  string   `json:"approval_id,omitempty"`
	Warnings []string `json:"-"`
}

// gate spends a grant if the task's policy is manual. With none to spend it
// opens a request in the inbox, and fails with approval_required.
func (site *Site) gate(ctx context.Context, g Gate) (passed Passed, err error) {
	switch g.Task.Approval.Policy {
	case "auto-reject":
		err = fault.New(fault.ApprovalAutoRejected, "task %s has the approval policy auto-reject", g.Task.ID).
			Then("change approval.policy in the manifest")
	case "manual":
		err = g.approve(ctx, g, "", &passed)
	}
	return passed, err
}

// prove verifies the task's proof. It must be called for a task without one too,
// which the user's configuration may refuse.
func (site *Site) prove(ctx context.Context, m *manifest.Manifest, g Gate, value proof.Resolver, passed *Passed) error {
	user, err := site.User()
	if err != nil {
		return err
	}
	summary, err := proof.Verify(
		ctx,
		m,
		g.Task,
		proof.Inputs{
			Value:    value,
			Host:     site.Env(),
			Dir:      g.Binding.Caller,
			TaskHash: g.Binding.Digest(),
			Pinned:   user.Proofs,
		},
	)
	if g.Task.Proof != nil || err != nil {
		passed.Proof = &summary
	}
	return err
}

// authorize checks the trust level and asks the policy. An escalation by either
// needs a grant; the one that gate spent serves. Call it last before the start.
func (site *Site) authorize(ctx context.Context, g Gate, principal string, level manifest.Level, passed *Passed) error {
	trust, err := policy.Trust(g.Task, level)
	passed.Trust = &trust
	if err != nil {
		return err
	}
	verdict, err := policy.Ask(
		ctx,
		site.Env(),
		g.Task,
		policy.Facts{Principal: principal, Level: level, Proof: passed.Proof},
	)
	if g.Task.Authorization != nil {
		passed.Authorization = &verdict
	}
	if err != nil {
		return err
	}
	for _, decision := range []policy.Decision{trust, verdict} {
		if decision.Warning != "" {
			passed.Warnings = append(passed.Warnings, decision.Warning)
		}
		if decision.Outcome == policy.Escalate && passed.Approval == nil {
			why := "escalated by " + cmp.Or(decision.Provider, "its trust level") + ": " + decision.Reason
			if err := g.approve(ctx, g, why, passed); err != nil {
				return err
			}
		}
	}
	if passed.Approval != nil { // a proof's or a provider's command has had time to edit a script
		return g.Binding.Unchanged()
	}
	return nil
}

// spendOrAsk is the Approver that uses the person's store of approvals and their inbox.
func (site *Site) spendOrAsk(ctx context.Context, g Gate, why string, passed *Passed) error {
	terms, err := approval.TermsOf(g.Task)
	if err != nil {
		return err
	}

	trust, err := site.AllowedSigners("")
	if err != nil {
		return err
	}
	store, err := site.ApprovalStore(ctx)
	if err != nil {
		return err
	}
	use := approval.Use{Binding: g.Binding, Terms: terms, Trust: trust, Execution: g.Execution, ID: g.ApprovalID}
	passed.Approval, err = store.Spend(ctx, use)
	if passed.Approval == nil && err == nil && len(use.Binding.ValueFiles) > 0 {
		use.Binding.ValueFiles = nil // a stored grant may be from before these were bound
		passed.Approval, err = store.Spend(ctx, use)
	}
	if passed.Approval != nil || err != nil {
		return err
	}
	if g.ApprovalID != "" {
		named, err := store.Find(ctx, g.ApprovalID)
		if err != nil {
			return err
		}
		state := string(named.Status)
		if named.TaskHash != g.Binding.Digest() {
			state = "for another task, or for this one before something changed"
		}
		return fault.New(fault.ApprovalRequired, "approval %s is %s", named.ID, state).
			Then("run the task without --approval-id, to ask for another")
	}
	view := approval.Describe(g.Task, g.Binding)
	view.Source, view.Why = g.Source, why
	passed.Request, err = store.Ask(ctx, g.Binding, terms, view)
	if err != nil {
		return err
	}
	site.Announce(ctx, passed.Request)
	return fault.New(fault.ApprovalRequired,
		"task %s waits for an approval; `landrail inbox` shows what it would run", g.Task.ID).
		Then("landrail decide %s approve|deny", passed.Request)
}

// An Approver spends a grant for an execution and notes it in passed, or else asks for one and fails with
// approval_required. why is the reason for an escalation, or "".
type Approver func(ctx context.Context, g Gate, why string, passed *Passed) error
