package tasks

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
)

// The answers to a request for an approval.
const (
	ApproveChoice = "approve"
	DenyChoice    = "deny"
)

// Signoff says who approves, why and for how long. Every field is optional.
type Signoff struct {
	By, Reason string
	TTL        int    // seconds
	Key        string // a file, in place of the configured key
}

func (svc *Service) approver(ctx context.Context, s Signoff) (approval.Approver, error) {
	signer, err := svc.Signer(ctx, s.Key)
	if err != nil {
		return approval.Approver{}, err
	}
	trust, err := svc.AllowedSigners("") // after the signer, which may have made the key
	return approval.Approver{Signer: signer, Trust: trust, Name: s.By, Reason: s.Reason, TTL: s.TTL}, err
}

// A TaskChoice picks one task of a manifest, with the overrides that it will run with.
type TaskChoice struct {
	Workflow, Task string
	TimeoutMS      int64
	InstanceID     string
}

// ApproveTask grants one execution of a task as it stands now, and says what that is.
func (svc *Service) ApproveTask(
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
	known := svc.Site.KnownSecrets(m)
	if err := execute.RefuseSecretInTask(t, known); err != nil {
		return grant, view, err
	}
	if execute.HoldsSecret(known, s.Reason+"\n"+choice.InstanceID) {
		return grant, view, execute.SecretIn("the reason or the instance id")
	}
	terms, err := approval.TermsOf(t)
	if err != nil {
		return grant, view, err
	}
	binding, err := svc.Site.Bind(m, t, choice.TimeoutMS, choice.InstanceID)
	if err != nil {
		return grant, view, err
	}
	store, err := svc.ApprovalStore(ctx)
	if err != nil {
		return grant, view, err
	}
	by, err := svc.approver(ctx, s)
	if err != nil {
		return grant, view, err
	}
	grant, err = store.Grant(ctx, binding, terms, by)
	return grant, approval.Describe(t, binding), err
}

// DecideApproval signs or refuses a request of the inbox.
func (svc *Service) DecideApproval(ctx context.Context, id, choice string, s Signoff) (approval.Approval, error) {
	store, err := svc.ApprovalStore(ctx)
	if err != nil {
		return approval.Approval{}, err
	}
	if choice != ApproveChoice && choice != DenyChoice {
		return approval.Approval{}, fault.New(fault.Usage, "%q is not an answer to %s", choice, id).
			Then("landrail decide %s approve|deny", id)
	}
	var answered approval.Approval
	if choice == DenyChoice {
		answered, err = store.Deny(ctx, id, safetext.Line(s.Reason))
	} else {
		answered, err = svc.approve(ctx, store, id, s)
	}
	if err == nil {
		err = svc.resumeAnswered(ctx, answered)
	}
	return answered, err
}

func (svc *Service) approve(
	ctx context.Context,
	store approval.Store,
	id string,
	s Signoff,
) (approval.Approval, error) {
	request, err := store.Find(ctx, id)
	if err != nil {
		return request, err
	}
	by, err := svc.approver(ctx, s)
	if err == nil {
		by, err = svc.Approvals.Approver(request, by)
	}
	if err != nil {
		return request, err
	}
	return store.Approve(ctx, id, by)
}

// RevokeApproval ends a grant that has not been used.
func (svc *Service) RevokeApproval(ctx context.Context, id, reason string) (approval.Approval, error) {
	store, err := svc.ApprovalStore(ctx)
	if err != nil {
		return approval.Approval{}, err
	}
	svc.Refresh(ctx)
	found, err := store.Find(ctx, id)
	if err == nil && found.Status == approval.Granted {
		err = svc.Approvals.Withdraw(ctx, found)
	}
	if err != nil {
		return found, err
	}
	return store.Revoke(ctx, id, safetext.Line(reason))
}

// An ApprovalFilter chooses approvals. An empty field chooses all.
type ApprovalFilter struct{ Status, Workflow, Task string }

// ListApprovals lists requests and grants, oldest first.
func (svc *Service) ListApprovals(ctx context.Context, f ApprovalFilter) ([]approval.Approval, error) {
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
	store, err := svc.ApprovalStore(ctx)
	if err != nil {
		return nil, err
	}
	svc.Refresh(ctx)
	all, err := store.List(ctx)
	differs := func(want, got string) bool { return want != "" && want != got }
	return slices.DeleteFunc(all, func(one approval.Approval) bool {
		return differs(f.Status, string(one.Status)) || differs(f.Workflow, one.Workflow) || differs(f.Task, one.Task)
	}), err
}

// resumeAnswered goes on with the scheduled workflows that waited for an answer, and that no local worker attends.
func (svc *Service) resumeAnswered(ctx context.Context, answered approval.Approval) error {
	waiting, unread := svc.Approvals.Waiting(ctx, answered)
	for _, id := range waiting {
		result, err := svc.ResumeTasks(ctx, ResumeRequest{ID: id, Detach: true}, Watcher{})
		if err == nil && result.State == task.Stopped {
			err = result.Error
		}
		if err != nil {
			const text = "your answer is recorded, but %s has not gone back to the workers: %w"
			return fault.New(fault.From(err).Code, text, id, err).Then("landrail task resume %s", id)
		}
	}
	return unread
}
