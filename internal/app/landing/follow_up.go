package landing

import (
	"context"
	"maps"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/run"
)

// A Follower takes part in pushing a run that answers the feedback on a pull request. It ignores any other run.
type Follower interface {
	// CheckPush refuses if the request or its branch is no longer what the run was made for.
	CheckPush(ctx context.Context, state run.State) error
	// Pushed answers the comments that the run took up.
	Pushed(ctx context.Context, state run.State) error
}

// followUpParents returns the parents for the commit of a follow-up, given the local branch and its tip. That
// branch may lack what others pushed. It returns none if the run lands as any other does.
func followUpParents(ctx context.Context, checkout *land.Repo, state run.State, branch, tip string) ([]string, error) {
	up := state.Terms.FollowUp
	if !state.StandsOnRequest() || branch != state.Terms.Base.Branch {
		return nil, nil
	}
	behind, err := checkout.Contains(ctx, up.Head.Commit, tip)
	switch moved := !behind && tip != ""; {
	case err != nil, moved && up.Merges == "":
		return nil, err
	case moved:
		const format = "%s has commits that the merge in run %s lacks; push them, reject the run and follow again"
		return nil, fault.New(fault.BaseMoved, format, branch, state.Run).ThenDo(fault.VerbReject.On(state.Run))
	case up.Merges != "":
		return []string{up.Head.Commit, up.Merges}, nil
	}
	return []string{up.Head.Commit}, nil
}

// commitFollowUp completes a landing with the commit of the accepted tree on those parents.
func (h *job) commitFollowUp(
	ctx context.Context,
	checkout *land.Repo,
	landing run.Landing,
	parents []string,
) (_ run.Landing, err error) {
	if err := checkout.CheckAdvance(ctx, landing.Branch, landing.From, landing.Tree); err != nil {
		return landing, err
	}
	message, err := h.messageFor(ctx, landing.Message)
	if err != nil {
		return landing, err
	}
	if landing.Commit, err = checkout.Commit(ctx, landing.Tree, parents[0], message, parents[1:]...); err != nil {
		return landing, h.redacted(err, commitAction(h.State().Run, ""))
	}
	return landing, nil
}

// checkFollowUpAlone refuses to push a follow-up that has commits of the person's below it which the remote lacks.
func (h *job) checkFollowUpAlone(ctx context.Context, checkout *land.Repo, p *publication) error {
	state := h.State()
	if state.Terms.FollowUp == nil || !p.Push || p.WithUnpushed || state.Landing != nil && state.Landing.Commit == "" {
		return nil
	}
	p.branch = p.base
	parent, isNew, err := p.parent(ctx, checkout, state)
	if err != nil || isNew {
		return err
	}
	tips := []string{state.Terms.FollowUp.Head.Commit}
	if own, err := checkout.Beyond(ctx, parent, tips, ""); err != nil || len(own) == 0 {
		return err
	}
	if p.route, err = checkout.Route(ctx, p.branch, p.base); err != nil {
		return err
	}
	if p.pushed, err = checkout.RemoteBranches(ctx, p.route.Push); err != nil {
		return err
	}
	tips = slices.AppendSeq(tips, maps.Values(p.pushed.Tips))
	if p.unpushed, err = checkout.Beyond(ctx, parent, tips, ""); err != nil || len(p.unpushed) == 0 {
		return err
	}
	return p.refuseUnpushed(state.Run, "pushing "+p.branch+" would also publish")
}
