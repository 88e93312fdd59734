package following

import (
	"context"
	"errors"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

// A pull is a run's pull request, with the means to read it.
type pull struct {
	run.Pull
	// origin is the run that opened the request.
	origin   run.State
	runs     *runs.Service
	forge    forge.Remote
	private  *workspace.Repo
	checkout *land.Repo
	route    land.Route
	redactor *redact.Redactor
}

func (svc *Service) pullOf(ctx context.Context, id string) (*pull, error) {
	origin, err := svc.Runs.History.Load(ctx, id)
	if up := origin.Terms.FollowUp; err == nil && up != nil {
		origin, err = svc.Runs.History.Load(ctx, up.Origin)
	}
	switch {
	case err != nil:
		return nil, err
	case origin.Pull == nil && origin.PullURL != "":
		const format = "the pull request of run %s was opened by another program, so landrail cannot read it"
		return nil, fault.New(fault.WrongState, format, origin.Run).Then("landrail run --base BRANCH GOAL")
	case origin.Pull == nil:
		return nil, fault.New(fault.WrongState, "run %s has no pull request to follow", origin.Run).
			ThenDo(fault.VerbStatus.On(origin.Run))
	}
	root := origin.Terms.Root
	p := &pull{Pull: *origin.Pull, origin: origin, runs: svc.RunsIn(root)}
	if p.private, err = svc.Workspace(ctx, origin.Terms); err != nil {
		return nil, err
	}
	p.checkout = land.Open(svc.Host(root), root, p.private.Store())
	p.checkout.UserPath(svc.Env().Get("PATH"))
	runs.Distrust(p.checkout, origin)
	if err := p.findRemotes(ctx); err != nil {
		return nil, err
	}
	if p.forge, err = svc.Forge(ctx, root, p.route.Base.URL); err != nil {
		return nil, err
	}
	p.forge.Repo = forge.Repo(p.Repository)
	agents, err := svc.CurrentAgents(origin.Terms)
	if err != nil {
		return nil, err
	}
	p.redactor = agents.Redactor
	return p, nil
}

// branch is the request's branch in the user's repository.
func (p *pull) branch() string { return p.origin.Landing.Branch }

// findRemotes refuses unless git's settings still lead to the remotes that the request was opened with.
func (p *pull) findRemotes(ctx context.Context) (err error) {
	if p.route, err = p.checkout.Route(ctx, p.branch(), p.origin.Terms.Base.Branch); err != nil {
		return err
	}
	if p.BaseRemote == p.Remote && p.route.Base.Name != p.BaseRemote {
		p.route.Base = p.route.Push
	}
	if p.route.Push.Name == p.Remote && p.route.Base.Name == p.BaseRemote {
		return nil
	}
	const format = "pull request %d was opened from the remote %s into %s, but your remotes are now %s and %s"
	return fault.New(fault.WrongState, format, p.Number, p.Remote, p.BaseRemote, p.route.Push.Name, p.route.Base.Name).
		Then("git remote -v")
}

// fetch gets the tip of a remote's branch, and moves no ref. It returns "" if there is no such branch.
func (p *pull) fetch(ctx context.Context, remote land.Remote, branch string) (string, error) {
	branches, err := p.checkout.RemoteBranches(ctx, remote)
	tip := branches.Tips[branch]
	if err != nil || tip == "" {
		return "", err
	}
	return tip, p.checkout.FetchTip(ctx, remote, branch, tip)
}

// remoteHead fetches the request's branch, and returns its tip.
func (p *pull) remoteHead(ctx context.Context) (string, error) {
	tip, err := p.fetch(ctx, p.route.Push, p.Head)
	if err != nil || tip != "" {
		return tip, err
	}
	const format = "the branch %s of pull request %d has been deleted from %s; your own branch and runs are kept"
	return "", fault.New(fault.WrongState, format, p.Head, p.Number, p.Remote).
		Then("restore the branch at %s, then landrail follow %s", p.origin.PullURL, p.origin.Run)
}

// checkLocalBranch refuses unless a commit on head could land on the user's branch.
func (p *pull) checkLocalBranch(ctx context.Context, head string) error {
	local, exists, err := p.checkout.Tip(ctx, p.branch())
	if err != nil || !exists {
		return err
	}
	behind, behindErr := p.checkout.Contains(ctx, head, local)
	ahead, aheadErr := p.checkout.Contains(ctx, local, head)
	if err := errors.Join(behindErr, aheadErr); err != nil || behind {
		return err
	}
	const advice = "push your commits, or take the request's with `git branch --force %s %s`; then landrail follow %s"
	cause := "someone force-pushed to it, or both have new commits"
	if ahead {
		cause = "they are not pushed yet, or someone removed them with a force-push"
	}
	return fault.New(fault.BaseMoved, "your branch %s, at %s, has commits that pull request %d lacks: %s",
		p.branch(), run.Short(local), p.Number, cause).
		Then(advice, p.branch(), run.Short(head), p.origin.Run)
}

// movedUnder is the refusal to push a follow-up onto a branch that is now at tip.
func (p *pull) movedUnder(s run.State, tip string, forced bool) *fault.Error {
	how := "pushed"
	if forced {
		how = "force-pushed"
	}
	return fault.New(fault.BaseMoved, "someone %s to %s after run %s began, so its commit %s is not pushed",
		how, p.Head, s.Run, run.Short(s.Landing.Commit)).
		Then("git branch --force %s %s, then landrail follow %s takes up the same feedback there",
			p.branch(), run.Short(tip), p.origin.Run)
}

func (p *pull) notOpen(state forge.State) *fault.Error {
	why := fault.New(fault.WrongState, "pull request %d has been %s; your branch %s and your runs are kept",
		p.Number, state, p.branch())
	if state == forge.Merged {
		return why.Then("landrail list")
	}
	return why.Then("reopen it at %s, then landrail follow %s", p.origin.PullURL, p.origin.Run)
}

// explain makes an error fit to show and to store.
func (p *pull) explain(err error) error {
	if err == nil {
		return nil
	}
	why := fault.From(err)
	redacted := fault.New(why.Code, "%s", p.redactor.String(why.Message))
	if why.Next == "" {
		return redacted.ThenDo(fault.VerbFollow.On(p.origin.Run))
	}
	return redacted.ThenAs(why)
}
