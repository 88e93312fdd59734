package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/manifest"
)

// An Approval is a request or a grant, with what became of it.
type Approval = approval.Approval

// The answers to a request for an approval.
const (
	ApproveChoice = "approve"
	DenyChoice    = "deny"
)

// IsApproval reports whether an id of the inbox is an approval's.
func IsApproval(id string) bool { return approval.IsID(id) }

// Signoff says who approves, why and for how long. Every field is optional.
type Signoff struct {
	By, Reason string
	TTL        int    // seconds
	Key        string // a file, in place of the configured key
}

func (a *App) approver(ctx context.Context, s Signoff) (approval.Approver, error) {
	signer, err := a.signer(ctx, s.Key)
	if err != nil {
		return approval.Approver{}, err
	}
	trust, err := a.allowedSigners("") // after the signer, which may have made the key
	return approval.Approver{Signer: signer, Trust: trust, Name: s.By, Reason: s.Reason, TTL: s.TTL}, err
}

// A TaskChoice picks one task of a manifest, with the overrides that it will run with.
type TaskChoice struct {
	Workflow, Task string
	TimeoutMS      int64
	InstanceID     string
}

// ApproveTask grants one execution of a task as it stands now, and says what that is.
func (a *App) ApproveTask(
	ctx context.Context,
	m *manifest.Manifest,
	choice TaskChoice,
	s Signoff,
) (grant approval.Grant, view approval.View, err error) {
	t, err := m.Task(choice.Workflow, choice.Task)
	if err != nil {
		return grant, view, err
	}
	mayEscalate := t.Authorization != nil && t.Authorization.Provider != "none" ||
		t.Identity != nil && t.Identity.Trust.Constraints.Escalation == "human-approval"
	switch {
	case t.Approval.Policy == "auto-reject":
		return grant, view, fault.New(fault.PolicyForbidsApproval, "task %s has the approval policy auto-reject", t.ID).
			Then("change approval.policy in the manifest")
	case t.Approval.Policy != "manual" && !mayEscalate:
		return grant, view, fault.New(fault.InvalidInput, "task %s needs no approval", t.ID).
			Then("landrail task exec MANIFEST %s", t.ID)
	}
	known := a.knownSecrets(m)
	if err := refuseSecretInTask(t, known); err != nil {
		return grant, view, err
	}
	if holds(known, s.Reason+"\n"+choice.InstanceID) {
		return grant, view, secretIn("the reason or the instance id")
	}
	terms, err := approval.TermsOf(t)
	if err != nil {
		return grant, view, err
	}
	binding, err := a.bind(m, t, choice.TimeoutMS, choice.InstanceID)
	if err != nil {
		return grant, view, err
	}
	store, err := a.approvalStore(ctx)
	if err != nil {
		return grant, view, err
	}
	by, err := a.approver(ctx, s)
	if err != nil {
		return grant, view, err
	}
	grant, err = store.Grant(ctx, binding, terms, by)
	return grant, approval.Describe(t, binding), err
}

// DecideApproval signs or refuses a request of the inbox.
func (a *App) DecideApproval(ctx context.Context, id, choice string, s Signoff) (Approval, error) {
	store, err := a.approvalStore(ctx)
	if err != nil {
		return Approval{}, err
	}
	if choice != ApproveChoice && choice != DenyChoice {
		return Approval{}, fault.New(fault.Usage, "%q is not an answer to %s", choice, id).
			Then("landrail decide %s approve|deny", id)
	}
	var answered Approval
	if choice == DenyChoice {
		answered, err = store.Deny(ctx, id, safetext.Line(s.Reason))
	} else {
		answered, err = a.approve(ctx, store, id, s)
	}
	if err == nil && answered.Team {
		err = a.answerTicks(ctx, answered)
	}
	return answered, err
}

func (a *App) approve(ctx context.Context, store approval.Store, id string, s Signoff) (Approval, error) {
	request, err := store.Find(ctx, id)
	if err != nil {
		return request, err
	}
	by, err := a.approver(ctx, s)
	if err == nil && request.Team {
		by, err = a.asTeamKnows(by)
	}
	if err != nil {
		return request, err
	}
	return store.Approve(ctx, id, by)
}

// RevokeApproval ends a grant that has not been used.
func (a *App) RevokeApproval(ctx context.Context, id, reason string) (Approval, error) {
	store, err := a.approvalStore(ctx)
	if err != nil {
		return Approval{}, err
	}
	a.catchUpWorkflows(ctx)
	found, err := store.Find(ctx, id)
	if err == nil && found.Team && found.Status == approval.Granted {
		err = a.takeBack(ctx, found)
	}
	if err != nil {
		return found, err
	}
	return store.Revoke(ctx, id, safetext.Line(reason))
}

// An ApprovalFilter chooses approvals. An empty field chooses all.
type ApprovalFilter struct{ Status, Workflow, Task string }

// Approvals lists requests and grants, oldest first.
func (a *App) Approvals(ctx context.Context, f ApprovalFilter) ([]Approval, error) {
	switch f.Status { // agentcli's words
	case "pending":
		f.Status = string(approval.Granted)
	case "all":
		f.Status = ""
	}
	if f.Status != "" && !slices.Contains(approval.Statuses, approval.Status(f.Status)) {
		return nil, fault.New(fault.Usage, "%q is none of the statuses %v", f.Status, approval.Statuses).
			Then("landrail task approvals --help")
	}
	store, err := a.approvalStore(ctx)
	if err != nil {
		return nil, err
	}
	a.catchUpWorkflows(ctx)
	all, err := store.List(ctx)
	differs := func(want, got string) bool { return want != "" && want != got }
	return slices.DeleteFunc(all, func(one Approval) bool {
		return differs(f.Status, string(one.Status)) || differs(f.Workflow, one.Workflow) || differs(f.Task, one.Task)
	}), err
}

func (a *App) waitingApprovals(ctx context.Context) (items []inbox.Item, err error) {
	store, err := a.approvalStore(ctx)
	if err != nil {
		return nil, err
	}
	requests, err := store.Waiting(ctx)
	for _, r := range requests {
		title := fmt.Sprintf("task %s/%s, %s risk", r.Binding.Workflow, r.Binding.Task, r.Terms.Risk)
		if r.Terms.Scope != "" {
			title += ", for " + r.Terms.Scope
		}
		items = append(items, inbox.Item{
			ID:         r.ID,
			Kind:       inbox.Approval,
			Repository: r.Binding.Caller,
			Title:      title,
			Message:    r.View.String(),
			Approval:   &r.View,
			Choices: []string{
				ApproveChoice,
				DenyChoice,
			},
			Next:  "landrail decide " + r.ID + " approve|deny",
			Since: r.Since,
		})
	}
	return items, err
}
