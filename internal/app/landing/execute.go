package landing

import (
	"cmp"
	"context"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/step"
)

// executeLanding commits or applies the accepted tree. The intent is recorded first,
// so that a crash leaves something for resume to finish.
func (h *job) executeLanding(ctx context.Context, checkout *land.Repo, request Request) error {
	state := h.State()
	if earlier := state.Landing; earlier != nil {
		if request.Apply != (earlier.Commit == "") || request.Branch != "" && request.Branch != earlier.Branch {
			if state.Status == run.StatusLanded {
				return fault.New(fault.WrongState, "run %s has already landed in another way", state.Run).
					ThenDo(fault.VerbStatus.On(state.Run))
			}
			return fault.New(fault.WrongState, "run %s has already begun to land in another way", state.Run).
				ThenDo(fault.VerbResume.On(state.Run))
		}
		if state.Status == run.StatusLanded {
			return nil
		}
		return h.finishLanding(ctx, checkout)
	}
	if err := h.RequireLowerLanded(ctx); err != nil {
		return err
	}
	prepare := h.commit
	if request.Apply {
		prepare = h.application
	}
	landing, err := prepare(ctx, checkout, request)
	if err != nil {
		return err
	}
	if err := h.Record(ctx, landing); err != nil {
		return err
	}
	return h.finishLanding(ctx, checkout)
}

// application says what to change in the working files, merging and checking
// first if the checkout has moved.
func (h *job) application(ctx context.Context, _ *land.Repo, request Request) (landing run.Landing, err error) {
	state, ws := h.State(), h.Performer.Repo()
	base := state.Terms.Base
	landing = run.Landing{Tree: state.Acceptance.Tree, From: base.Tree}
	if state.Terms.InPlace {
		landing.From = state.Mirrored
	}
	if base.Plain || state.Terms.InPlace { // there is no branch to move, or the files have the change
		return landing, nil
	}
	head, err := ws.Resolve(ctx, "")
	switch {
	case err != nil, head.Tree == base.Tree, head.Commit == base.Commit && !base.Stacked:
		return landing, err
	case !request.Rebase:
		return landing, fault.New(fault.BaseMoved, "your checkout is at %s, and the run started from %s", run.Short(head.Commit), run.Short(base.Commit)).
			ThenDo(fault.VerbLand.On(state.Run, "--apply", "--rebase"))
	case base.Dirty:
		if head, err = ws.Capture(ctx, head, state.Terms.View); err != nil {
			return landing, err
		}
	}
	head.Branch, landing.From = cmp.Or(head.Branch, "HEAD"), head.Tree
	landing.Tree, err = h.rebase(ctx, head)
	return landing, err
}

// commit makes the commit object, merging and checking first if the branch has moved.
func (h *job) commit(ctx context.Context, checkout *land.Repo, request Request) (landing run.Landing, err error) {
	state := h.State()
	base := state.Terms.Base
	message, err := h.OptionalText("message", request.Message, "landrail land "+state.Run+" --commit --message TEXT")
	if err != nil {
		return landing, err
	}
	landing = run.Landing{Tree: state.Acceptance.Tree, Branch: cmp.Or(request.Branch, base.Branch), Message: message}
	landing.From, _, err = checkout.Tip(ctx, landing.Branch)
	if err != nil {
		return landing, err
	}
	parents, err := followUpParents(ctx, checkout, state, landing.Branch, landing.From)
	if err != nil {
		return landing, err
	} else if parents != nil {
		return h.commitFollowUp(ctx, checkout, landing, parents)
	}
	if landing.From == "" && request.Branch == "" {
		return landing, fault.New(fault.BaseMoved, "the branch %s, which the run started from, has been renamed or deleted", base.Branch).
			ThenDo(fault.VerbLand.On(state.Run, "--commit", "--branch").WithInput("NAME"))
	}
	parent, onto := landing.From, landing.Branch
	if parent == "" && request.Rebase && base.Branch != "" { // a new branch, from where the old one is now
		onto = base.Branch
		if parent, _, err = checkout.Tip(ctx, onto); err != nil {
			return landing, err
		}
	}
	if landing.From == "" && base.Stacked { // a new branch must have the change of the run below
		lower, err := h.Lower(ctx)
		if err != nil {
			return landing, err
		}
		if below := lower.Landing; below.Commit != "" && (parent == "" || below.Branch != base.Branch) {
			parent, onto = below.Commit, below.Branch
		}
	}
	parent = cmp.Or(parent, base.Commit)
	moved, err := h.movedTo(ctx, parent)
	if err != nil {
		return landing, err
	}
	if request.start != nil && landing.From == "" {
		parent = request.start.Commit
		if landing.Tree, err = h.treeOn(ctx, *request.start); err != nil {
			return landing, err
		}
	} else if moved {
		if !request.Rebase {
			return landing, fault.New(fault.BaseMoved, "%s is at %s, and the run started from %s", onto, run.Short(parent), run.Short(base.Commit)).
				ThenDo(commitAction(state.Run, request.Branch, "--rebase"))
		}
		tip, err := h.Performer.Repo().Resolve(ctx, parent)
		if err != nil {
			return landing, err
		}
		tip.Branch = onto
		landing.Tree, err = h.rebase(ctx, tip)
		if err != nil {
			return landing, err
		}
	}
	if err := checkout.CheckAdvance(ctx, landing.Branch, landing.From, landing.Tree); err != nil {
		return landing, err
	}
	if message, err = h.messageFor(ctx, message); err != nil {
		return landing, err
	}
	landing.Commit, err = checkout.Commit(ctx, landing.Tree, parent, message)
	if err != nil {
		return landing, h.redacted(err, commitAction(state.Run, request.Branch))
	}
	return landing, nil
}

// movedTo reports whether a commit differs from what the run was checked on. A run of a stack started from a
// tree that was in no commit, so for it the trees are compared.
func (h *job) movedTo(ctx context.Context, commit string) (bool, error) {
	base := h.State().Terms.Base
	if !base.Stacked {
		return commit != base.Commit, nil
	}
	tip, err := h.Performer.Repo().Resolve(ctx, commit)
	return tip.Tree != base.Tree, err
}

// rebase returns the accepted tree merged onto a moved base, if that may land.
func (h *job) rebase(ctx context.Context, onto repo.Base) (string, error) {
	merging := h.Performer.With(step.Args{Onto: onto})
	merge := run.Step{Kind: run.Rebase, Tree: h.State().Acceptance.Tree}
	if err := h.Step(ctx, merging, h.Progress.Event, merge); err != nil {
		return "", err
	}
	state := h.State()
	if obstacle := state.MergeObstacle(); obstacle != nil {
		return "", obstacle
	}
	if state.Rebased.Candidate.Tree == onto.Tree {
		return "", fault.New(fault.NoChange, "%s already has this change", onto.Branch).
			ThenDo(fault.VerbReject.On(state.Run))
	}
	return state.Rebased.Candidate.Tree, nil
}

// finishLanding carries out the recorded intent. An interrupt does not stop it half way.
// The evidence is signed first, so that nothing lands without it.
func (h *job) finishLanding(ctx context.Context, checkout *land.Repo) error {
	state := h.State()
	note, err := h.attestLanding(ctx)
	if err != nil {
		why := fault.From(err)
		return fault.New(why.Code, "the evidence could not be signed, so the landing waits: %w", why).
			Then("%s, then landrail resume %s", cmp.Or(why.Next, "fix that"), state.Run)
	}
	ctx = context.WithoutCancel(ctx)
	if landing := state.Landing; landing.Commit == "" {
		err = checkout.Apply(ctx, landing.From, landing.Tree)
	} else if err = h.moveBranch(ctx, checkout); err == nil {
		if err := checkout.Annotate(ctx, landing.Commit, note); err != nil {
			return h.redacted(
				fault.New(fault.LandFailed, "%s has the commit, but: %w", landing.Branch, err),
				fault.VerbResume.On(state.Run),
			)
		}
	}
	switch {
	case err == nil:
		return h.Record(ctx, run.Landed{})
	case fault.From(err).Code.Exit() == fault.ExitRefused: // a refusal has changed nothing
		return cmp.Or(h.AbandonLanding(ctx), err)
	}
	why := fault.From(err).ForRun(state.Run)
	const advice = "%s, then landrail resume %s, or give it up: landrail reject %[2]s"
	return fault.New(why.Code, "%s", h.Agents.Redactor.String(why.Message)).
		Then(advice, cmp.Or(why.Next, "git status"), state.Run)
}

// giveUpLanding forgets a landing that began and changed nothing, so that the
// run can be rejected, revised or landed another way. One that took effect stays.
func (h *job) giveUpLanding(ctx context.Context) error {
	state := h.State()
	if state.Landing == nil || state.Status != run.StatusAccepted {
		return nil
	}
	checkout, landing := h.Checkout(false), state.Landing
	var landed bool
	var err error
	if landing.Commit == "" {
		landed, err = checkout.Applied(ctx, landing.From, landing.Tree)
	} else {
		landed, err = checkout.Advanced(ctx, landing.Branch, landing.Commit)
	}
	if err != nil {
		return h.redacted(err, fault.VerbResume.On(state.Run))
	} else if landed {
		return nil
	}
	return h.AbandonLanding(ctx)
}

// commitAction is `land --commit` for a run, on the given branch unless that is empty.
func commitAction(id, branch string, flags ...string) fault.Action {
	args := []string{"--commit"}
	if branch != "" {
		args = append(args, "--branch", branch)
	}
	return fault.VerbLand.On(id, append(args, flags...)...)
}

// Finish implements runs.Lander.
func (svc *Service) Finish(ctx context.Context, h *runs.Held) error {
	return (&job{Held: h, svc: svc}).finishLanding(ctx, h.Checkout(false))
}

// GiveUp implements runs.Lander.
func (svc *Service) GiveUp(ctx context.Context, h *runs.Held) error {
	return (&job{Held: h, svc: svc}).giveUpLanding(ctx)
}
