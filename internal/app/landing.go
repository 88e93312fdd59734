package app

import (
	"cmp"
	"context"
	"os"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// executeLanding commits or applies the accepted tree. The intent is recorded first,
// so that a crash leaves something for resume to finish.
func (h *held) executeLanding(ctx context.Context, repo *land.Repo, request LandRequest) error {
	state := h.State()
	if earlier := state.Landing; earlier != nil {
		if request.Apply != (earlier.Commit == "") || request.Branch != "" && request.Branch != earlier.Branch {
			if state.Status == run.StatusLanded {
				return fault.New(fault.WrongState, "run %s has already landed in another way", state.Run).
					Then("landrail status %s", state.Run)
			}
			return fault.New(fault.WrongState, "run %s has already begun to land in another way", state.Run).
				Then("landrail resume %s", state.Run)
		}
		if state.Status == run.StatusLanded {
			return nil
		}
		return h.finishLanding(ctx, repo)
	}
	prepare := h.commit
	if request.Apply {
		prepare = h.application
	}
	landing, err := prepare(ctx, repo, request)
	if err != nil {
		return err
	}
	if err := h.Record(ctx, landing); err != nil {
		return err
	}
	return h.finishLanding(ctx, repo)
}

// application says what to change in the working files, merging and checking
// first if the checkout has moved.
func (h *held) application(ctx context.Context, _ *land.Repo, request LandRequest) (landing run.Landing, err error) {
	state, repo := h.State(), h.performer.Repo
	base := state.Terms.Base
	landing = run.Landing{Tree: state.Acceptance.Tree, From: base.Tree}
	if state.Terms.InPlace {
		landing.From = state.Mirrored
	}
	if base.Plain || state.Terms.InPlace { // there is no branch to move, or the files have the change
		return landing, nil
	}
	head, err := repo.Resolve(ctx, "")
	switch {
	case err != nil, head.Tree == base.Tree, head.Commit == base.Commit:
		return landing, err
	case !request.Rebase:
		return landing, fault.New(fault.BaseMoved, "your checkout is at %s, and the run started from %s", run.Short(head.Commit), run.Short(base.Commit)).
			Then("landrail land %s --apply --rebase", state.Run)
	case base.Dirty:
		if head, err = repo.Capture(ctx, head, state.Terms.View); err != nil {
			return landing, err
		}
	}
	head.Branch, landing.From = cmp.Or(head.Branch, "HEAD"), head.Tree
	landing.Tree, err = h.rebase(ctx, head)
	return landing, err
}

// commit makes the commit object, merging and checking first if the branch has moved.
func (h *held) commit(ctx context.Context, repo *land.Repo, request LandRequest) (landing run.Landing, err error) {
	state := h.State()
	base := state.Terms.Base
	message, err := h.optionalText("message", request.Message, "landrail land "+state.Run+" --commit --message TEXT")
	if err != nil {
		return landing, err
	}
	landing = run.Landing{Tree: state.Acceptance.Tree, Branch: cmp.Or(request.Branch, base.Branch), Message: message}
	landing.From, _, err = repo.Tip(ctx, landing.Branch)
	if err != nil {
		return landing, err
	}
	if landing.From == "" && request.Branch == "" {
		return landing, fault.New(fault.BaseMoved, "the branch %s, which the run started from, has been renamed or deleted", base.Branch).
			Then("landrail land %s --commit --branch NAME", state.Run)
	}
	parent, onto := landing.From, landing.Branch
	if parent == "" && request.Rebase && base.Branch != "" { // a new branch, from where the old one is now
		onto = base.Branch
		if parent, _, err = repo.Tip(ctx, onto); err != nil {
			return landing, err
		}
	}
	parent = cmp.Or(parent, base.Commit)
	if parent != base.Commit {
		if !request.Rebase {
			return landing, fault.New(fault.BaseMoved, "%s is at %s, and the run started from %s", onto, run.Short(parent), run.Short(base.Commit)).
				Then("landrail land %s --commit%s --rebase", state.Run, branchFlag(request.Branch))
		}
		tip, err := h.performer.Repo.Resolve(ctx, parent)
		if err != nil {
			return landing, err
		}
		tip.Branch = onto
		landing.Tree, err = h.rebase(ctx, tip)
		if err != nil {
			return landing, err
		}
	}
	if err := repo.CheckAdvance(ctx, landing.Branch, landing.From, landing.Tree); err != nil {
		return landing, err
	}
	landing.Commit, err = repo.Commit(ctx, landing.Tree, parent, cmp.Or(message, commitMessage(state)))
	if err != nil {
		return landing, h.redacted(err, "landrail land "+state.Run+" --commit"+branchFlag(request.Branch))
	}
	return landing, nil
}

// rebase returns the accepted tree merged onto a moved base, if that may land.
func (h *held) rebase(ctx context.Context, onto workspace.Base) (string, error) {
	h.performer.Onto = onto
	if err := h.Step(
		ctx,
		h.performer,
		h.progress.Event,
		run.Step{Kind: run.Rebase, Tree: h.State().Acceptance.Tree},
	); err != nil {
		return "", err
	}
	state := h.State()
	if obstacle := state.MergeObstacle(); obstacle != nil {
		return "", obstacle
	}
	if state.Rebased.Candidate.Tree == onto.Tree {
		return "", fault.New(fault.NoChange, "%s already has this change", onto.Branch).
			Then("landrail reject %s", state.Run)
	}
	return state.Rebased.Candidate.Tree, nil
}

// finishLanding carries out the recorded intent. An interrupt does not stop it half way.
// The evidence is signed first, so that nothing lands without it.
func (h *held) finishLanding(ctx context.Context, repo *land.Repo) error {
	state := h.State()
	note, err := h.attestLanding(ctx)
	if err != nil {
		why := fault.From(err)
		return fault.New(why.Code, "the evidence could not be signed, so the landing waits: %w", why).
			Then("%s, then landrail resume %s", cmp.Or(why.Next, "mend that"), state.Run)
	}
	ctx = context.WithoutCancel(ctx)
	if landing := state.Landing; landing.Commit == "" {
		err = repo.Apply(ctx, landing.From, landing.Tree)
	} else if err = repo.Advance(ctx, landing.Branch, landing.From, landing.Commit); err == nil {
		if err := repo.Annotate(ctx, landing.Commit, note); err != nil {
			return h.redacted(
				fault.New(fault.LandFailed, "%s has the commit, but: %w", landing.Branch, err),
				"landrail resume "+state.Run,
			)
		}
	}
	switch {
	case err == nil:
		return h.Record(ctx, run.Landed{})
	case fault.From(err).Code.Exit() == fault.ExitRefused: // a refusal has changed nothing
		return cmp.Or(h.abandonLanding(ctx), err)
	}
	why := fault.From(h.redacted(err, "git status"))
	return why.Then("%s, then landrail resume %s, or give it up: landrail reject %s", why.Next, state.Run, state.Run)
}

// giveUpLanding forgets a landing that began and changed nothing, so that the
// run can be rejected, revised or landed another way. One that took effect stays.
func (h *held) giveUpLanding(ctx context.Context) error {
	state := h.State()
	if state.Landing == nil || state.Status != run.StatusAccepted {
		return nil
	}
	repo, landing := h.app.lander(h, false), state.Landing
	var landed bool
	var err error
	if landing.Commit == "" {
		landed, err = repo.Applied(ctx, landing.From, landing.Tree)
	} else {
		landed, err = repo.Advanced(ctx, landing.Branch, landing.Commit)
	}
	if err != nil {
		return h.redacted(err, "landrail resume "+state.Run)
	} else if landed {
		return nil
	}
	return h.abandonLanding(ctx)
}

func (h *held) abandonLanding(ctx context.Context) error {
	// There may be no evidence, or no folder that could hold any.
	path := h.app.runEvidence(h.State().Run)
	if info, err := os.Lstat(path); err == nil && !info.IsDir() {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return h.Record(ctx, run.Abandoned{})
}

func branchFlag(branch string) string {
	if branch == "" {
		return ""
	}
	return " --branch " + shellescape.Quote(branch)
}
