package team

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/team/remote"
)

// A workerGate stands in for the store of approvals on a worker, for one execution.
type workerGate struct {
	answers approval.Answers
	trust   sign.Trust
	claim   approval.Claimer
	receipt approval.Receipt
}

// spendOrAsk is an execute.Approver. It leaves the asking to the person's machine, which reads the receipt.
func (t *workerGate) spendOrAsk(
	ctx context.Context,
	g execute.Gate,

	why string,
	passed *execute.Passed,
) (err error) {
	terms, err := approval.TermsOf(g.Task)
	if err != nil {
		return err
	}
	use := approval.Use{Binding: g.Binding, Terms: terms, Trust: t.trust, Execution: g.Execution}
	passed.Approval, err = t.answers.Spend(ctx, use, t.claim, &t.receipt)
	if passed.Approval != nil || err != nil {
		return err
	}
	t.receipt.Asks, t.receipt.Why = new(g.Binding.Portable()), why
	return fault.New(fault.ApprovalRequired,
		"task %s waits for an approval; `landrail inbox` shows what it would run", g.Task.ID).
		Then("landrail inbox")
}

// settle records what a worker's attempt did with the person's answers, and puts its request in the inbox.
func (w *workflowOwner) settle(
	ctx context.Context,
	chain *remote.Chain,
	ended *task.Ended,
	receipt approval.Receipt,
) error {
	store, err := w.client.ApprovalStore(ctx)
	if err != nil {
		return err
	}
	if err := store.Settle(ctx, ended.Hash, ended.Execution, receipt); err != nil || ended.Status != task.Waiting {
		return err
	}
	s := w.job.Held.State()
	if w.manifest == nil {
		w.manifest, err = manifestOf(ctx, w.remote, chain, s.Terms.Digest)
		if err != nil {
			return err
		}
	}
	t, err := w.manifest.Task(s.Terms.Workflow, ended.Task)
	if err != nil {
		return err
	}
	// The person reads their own manifest's words, so the binding must be of that task.
	b := receipt.Asks
	if b == nil || !b.Team || !b.Binds(w.manifest, t) || b.Digest() != ended.Hash {
		return fault.New(fault.CheckpointInvalid, "it asks for an approval of something other than task %s", t.ID).
			ThenDo(fault.VerbStop.On(s.ID))
	}
	terms, err := approval.TermsOf(t)
	if err != nil {
		return err
	}
	view := approval.Describe(t, *b)
	view.Source, view.Why = s.Terms.Source, receipt.Why
	request, err := store.Ask(ctx, *b, terms, view)
	if err == nil {
		ended.Fault.Next = "landrail decide " + request + " approve|deny"
		w.client.Announce(ctx, request)
	}
	return err
}

// keepEvidence stores a worker's envelope for `verify`, and never in the place of another.
func (c *Client) keepEvidence(execution string, envelope []byte) error {
	if len(envelope) == 0 {
		return nil
	}
	path, err := c.ExecutionEvidence(execution)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return privatefs.WriteFile(path, envelope)
}

// Approver has the approver of a worker's request sign under the name, and be held to the list,
// by which the workers will judge the grant. It changes nothing for any other request.
func (c *Client) Approver(request approval.Approval, by approval.Approver) (approval.Approver, error) {
	if !request.Team {
		return by, nil
	}
	user, err := c.User()
	if err != nil {
		return by, err
	}
	by.Trust, err = sign.LoadTrust(user.Team.AllowedSigners)
	if err != nil || cmp.Or(by.Name, user.Signing.Principal) != "" {
		return by, err
	}
	signature, err := by.Signer.Sign(approval.Namespace, nil)
	if err != nil {
		return by, err
	}
	known, err := by.Trust.Identify(approval.Namespace, nil, signature)
	if err == nil { // signing the grant explains a failure
		by.Name = known.Principal
	}
	return by, nil
}

// Withdraw uses up a grant that may have gone to the workers, so that none of them can.
func (c *Client) Withdraw(ctx context.Context, grant approval.Approval) error {
	if !grant.Team {
		return nil
	}
	_, teamRemote, err := c.openRemote(ctx)
	if err != nil {
		return err
	}
	won, err := approval.Claimer(teamRemote.Claim).Take(ctx, grant.TaskHash, grant.ID)
	if err == nil && !won {
		return fault.New(fault.WrongState, "a worker has already used approval %s", grant.ID).Then("landrail task list")
	}
	return err
}

// Waiting lists the workflows of the team's schedules that waited for this answer. With an error, it
// still returns those that it could read.
func (c *Client) Waiting(ctx context.Context, answered approval.Approval) (ids []string, err error) {
	if !answered.Team {
		return nil, nil
	}
	waiting, err := c.Engine().ListWorkflows(ctx, journal.Filter{Statuses: []string{string(task.Waiting)}})
	for _, w := range waiting {
		s, unread := c.Engine().LoadWorkflow(ctx, w.ID)
		err = errors.Join(err, unread)
		if !TickTime(s.Terms.Team).IsZero() && s.Doubt() == nil && s.WaitsFor(answered.TaskHash) {
			ids = append(ids, w.ID)
		}
	}
	return ids, err
}
