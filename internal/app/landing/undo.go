package landing

import (
	"context"
	"fmt"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// An UndoRequest names the action that may be taken. With none, Undo only says what it would do.
type UndoRequest struct {
	// Commit reverts a landed commit, and Apply takes an applied change out of the working files.
	Commit, Apply bool
	// Interactive lets a signer ask on the terminal.
	Interactive bool
}

// Undo takes a landing back. It rewrites no history and pushes nothing.
func (svc *Service) Undo(ctx context.Context, id string, request UndoRequest) (*report.Report, error) {
	if request.Commit || request.Apply {
		turn, err := svc.takeTurn(ctx, id, nil)
		if err != nil {
			return nil, err
		}
		defer turn.Close()
	}
	var notice string
	result, err := svc.Runs.Change(ctx, id, runs.Change{Name: "undo"}, func(claimed *runs.Held) (err error) {
		h := &job{Held: claimed, svc: svc}
		if err := h.State().MayUndo(); err != nil {
			return err
		}
		undo := h.undoCommit
		if h.State().Landing.Commit == "" {
			undo = h.undoApplication
		}
		notice, err = undo(ctx, h.Checkout(request.Interactive), request)
		return err
	})
	if result != nil && !result.Refused {
		result.Notices = append(result.Notices, notice)
	}
	return result, err
}

func (h *job) undoApplication(ctx context.Context, checkout *land.Repo, request UndoRequest) (string, error) {
	state := h.State()
	switch {
	case state.Terms.InPlace:
		return "", fault.New(fault.WrongState, "run %s wrote its edits straight into your checkout", state.Run).
			ThenDo(fault.VerbRestore.On(state.Run, "--checkout"))
	case request.Commit:
		return "", fault.New(fault.Usage, "run %s was applied to the working files, and has no commit", state.Run).
			ThenDo(fault.VerbUndo.On(state.Run, "--apply"))
	case !h.Performer.Repo().Keeps(state.Run, state.Landing.Tree):
		return "", fault.New(fault.WrongState,
			"gc has removed the trees of run %s, so its files must be put back with git", state.Run).Then("git status")
	case !request.Apply:
		return "nothing was changed; --apply would take the change out of your working files", nil
	}
	ctx = context.WithoutCancel(ctx)
	if err := checkout.Apply(ctx, state.Landing.Tree, state.Landing.From); err != nil {
		return "", h.undoFault(err, "--apply")
	}
	return "the change is out of your working files", h.Record(ctx, run.Undo{Done: true})
}

func (h *job) undoCommit(ctx context.Context, checkout *land.Repo, request UndoRequest) (string, error) {
	state := h.State()
	landing := state.Landing
	if request.Apply {
		return "", fault.New(fault.Usage, "run %s landed as a commit, so a commit undoes it", state.Run).
			ThenDo(fault.VerbUndo.On(state.Run, "--commit"))
	}
	if state.Undo != nil && request.Commit { // an earlier attempt was cut short or refused
		if notice, err := h.finishUndo(ctx, checkout); !fault.Is(err, fault.BaseMoved) {
			return notice, err
		}
	}
	byHand := "git revert " + landing.Commit
	if held, err := checkout.Advanced(ctx, landing.Branch, landing.Commit); err != nil {
		return "", h.undoFault(err, "--commit")
	} else if !held {
		return "", fault.New(fault.BaseMoved, "the branch %s is gone, or no longer has commit %s",
			landing.Branch, run.Short(landing.Commit)).Then("git branch --all --contains %s", landing.Commit)
	}
	tip, err := h.Performer.Repo().Resolve(ctx, "refs/heads/"+landing.Branch)
	if err != nil {
		return "", err
	}
	merged, subject, err := h.Performer.Repo().Revert(ctx, landing.Commit, tip)
	switch {
	case err != nil:
		return "", err
	case len(merged.Conflicts) > 0:
		return "", fault.New(fault.MergeConflict, "nothing was undone, because later commits on %s conflict in %s",
			landing.Branch, h.Agents.Redactor.String(run.SomePaths(merged.Conflicts))).Then("%s", byHand)
	case merged.Tree == tip.Tree:
		return "", fault.New(fault.NoChange, "%s no longer has the change of run %s", landing.Branch, state.Run).
			ThenDo(fault.VerbStatus.On(state.Run))
	case !request.Commit:
		return fmt.Sprintf("nothing was changed; --commit would add a commit to %s that reverts %s, "+
			"with no checks or hooks run on it", landing.Branch, run.Short(landing.Commit)), nil
	}
	if err := checkout.CheckAdvance(ctx, landing.Branch, tip.Commit, merged.Tree); err != nil {
		return "", h.undoFault(err, "--commit")
	}
	message := "Revert \"" + subject + "\"\n\nThis reverts commit " + landing.Commit + "."
	commit, err := checkout.Commit(ctx, merged.Tree, tip.Commit, message)
	if err != nil {
		return "", h.undoFault(err, "--commit")
	}
	if err := h.Record(ctx, run.Undo{Commit: commit, From: tip.Commit}); err != nil {
		return "", err
	}
	return h.finishUndo(ctx, checkout)
}

// finishUndo carries out the recorded intent. An interrupt does not stop it half way.
func (h *job) finishUndo(ctx context.Context, checkout *land.Repo) (string, error) {
	ctx = context.WithoutCancel(ctx)
	undo, branch := *h.State().Undo, h.State().Landing.Branch
	if err := checkout.Advance(ctx, branch, undo.From, undo.Commit); err != nil {
		return "", h.undoFault(err, "--commit")
	}
	undo.Done = true
	return "no checks or hooks ran on the revert, and it was not pushed", h.Record(ctx, undo)
}

// undoFault replaces any advice to land with the advice to undo again.
func (h *job) undoFault(err error, flag string) error {
	why, again := fault.From(err), fault.VerbUndo.On(h.State().Run, flag)
	if why.Action != nil {
		err = fault.New(why.Code, "%s", why.Message).ThenDo(again)
	}
	return h.redacted(err, again)
}
