package app

import (
	"cmp"
	"context"
	"errors"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/store/sign"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/approval"
	"github.com/landrail/landrail/internal/team"
	"github.com/landrail/landrail/internal/team/remote"
)

// A teamGate stands in for the store of approvals on a worker, for one execution.
type teamGate struct {
	answers approval.Answers
	trust   sign.Trust
	claim   approval.Claimer
	receipt approval.Receipt
}

// spendOrAsk leaves the asking to the person's machine, which reads the receipt.
func (t *teamGate) spendOrAsk(
	ctx context.Context,
	g Gate,
	terms approval.Terms,
	why string,
	passed *Passed,
) (err error) {
	use := approval.Use{Binding: g.Binding, Terms: terms, Trust: t.trust, Execution: g.Execution}
	passed.Approval, err = t.answers.Spend(ctx, use, t.claim, &t.receipt)
	if passed.Approval != nil || err != nil {
		return err
	}
	t.receipt.Asks, t.receipt.Why = new(g.Binding.Portable()), why
	return fault.New(fault.ApprovalRequired, "task %s waits for an approval; `landrail inbox` shows what it would run", g.Task.ID).
		Then("landrail inbox")
}

// settle records what a worker's attempt did with the person's answers, and puts its request in the inbox.
func (w *teamWorkflow) settle(
	ctx context.Context,
	chain *remote.Chain,
	ended *task.Ended,
	receipt approval.Receipt,
) error {
	store, err := w.app.approvalStore(ctx)
	if err != nil {
		return err
	}
	if err := store.Settle(ctx, ended.Hash, ended.Execution, receipt); err != nil || ended.Status != task.Waiting {
		return err
	}
	s := w.State()
	if w.manifest == nil {
		w.manifest, err = w.app.manifestOf(ctx, w.Remote, chain, s.Terms.Digest)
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
			Then("landrail stop %s", s.ID)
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
		w.app.announce(ctx, request)
	}
	return err
}

// asTeamKnows has an approver sign under the name, and be held to the list, by which the workers will judge the grant.
func (a *App) asTeamKnows(by approval.Approver) (approval.Approver, error) {
	user, err := config.LoadUser(a.paths)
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
	if known, err := by.Trust.Identify(
		approval.Namespace,
		nil,
		signature,
	); err == nil { // signing the grant explains a failure
		by.Name = known.Principal
	}
	return by, nil
}

// takeBack uses up a grant that may have gone to the workers, so that none of them can.
func (a *App) takeBack(ctx context.Context, grant Approval) error {
	_, remote, err := a.teamRemote(ctx)
	if err != nil {
		return err
	}
	won, err := approval.Claimer(remote.Claim).Take(ctx, grant.TaskHash, grant.ID)
	if err == nil && !won {
		return fault.New(fault.WrongState, "a worker has already used approval %s", grant.ID).Then("landrail task list")
	}
	return err
}

// answerTicks hands the scheduled workflows that waited for an answer back to the workers, as a local worker would go on with them.
func (a *App) answerTicks(ctx context.Context, answered Approval) error {
	waiting, err := a.engine.ListWorkflows(ctx, journal.Filter{Statuses: []string{string(task.Waiting)}})
	for _, w := range waiting {
		s, unread := a.engine.LoadWorkflow(ctx, w.ID)
		if err = errors.Join(
			err,
			unread,
		); team.TickTime(s.Terms.Team).IsZero() || s.Doubt() != nil ||
			!s.WaitsFor(answered.TaskHash) {
			continue
		}
		report, failure := a.ResumeTasks(ctx, ResumeRequest{ID: w.ID, Detach: true}, TaskWatcher{})
		if failure == nil && report.State == task.Stopped {
			failure = report.Error
		}
		if failure != nil {
			return fault.New(fault.From(failure).Code, "your answer is recorded, but %s has not gone back to the workers: %w", w.ID, failure).
				Then("landrail task resume %s", w.ID)
		}
	}
	return err
}
