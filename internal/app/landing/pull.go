package landing

import (
	"cmp"
	"context"
	"strings"

	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/forge"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
)

// PullOptions say how a commit is published.
type PullOptions struct {
	// Draft opens the pull request as a draft.
	Draft bool
	// WithUnpushed lets the person's earlier commits go along on a new branch.
	WithUnpushed bool
}

// AcceptAndRequest accepts the offered tree, commits it on a branch of its own, pushes that and opens a pull
// request. Called again after a failure, it takes the steps that are left.
func (svc *Service) AcceptAndRequest(
	ctx context.Context,
	offer Offer,
	consent Consent,
	progress runs.Progress,
) (*report.Report, error) {
	state, err := svc.Runs.History.Load(ctx, offer.Run)
	if err != nil {
		return nil, err
	}
	if state.Terms.Base.Dirty {
		return nil, fault.New(fault.Usage,
			"run %s started from files that are in no commit, so it can only be applied", state.Run).
			ThenDo(fault.VerbStatus.On(state.Run))
	}
	if state.Status != run.StatusLanded {
		if accepted, err := svc.AcceptOffer(ctx, offer, consent); err != nil || accepted.Refused {
			return accepted, err
		}
	}
	return svc.Land(ctx, offer.Run, Request{
		Commit:      true,
		Push:        state.PullURL == "",
		PullRequest: state.Terms.FollowUp == nil, // a follow-up goes to the request that it answers
		PullOptions: consent.PullOptions,
		Branch:      consent.Branch,
		Rebase:      consent.Rebase,
		Interactive: consent.Interactive,
	}, progress)
}

// connect finds what will open the request, and proves that it can be reached with the person's token.
func (h *job) connect(ctx context.Context, repo *land.Repo, p *publication) error {
	user, err := h.svc.User()
	if err != nil {
		return err
	}
	if p.program = user.PullRequest; len(p.program) > 0 {
		return repo.CheckPullRequest(p.program)
	}
	root := h.State().Terms.Root
	head, err := h.svc.Forge(ctx, root, p.route.Push.URL)
	if fault.Is(err, fault.UnsupportedCapability) && repo.CheckPullRequest(nil) == nil {
		return repo.CheckGH(ctx) // gh may know a server that we do not
	} else if err != nil {
		return err
	}
	if _, err := head.User(ctx); err != nil { // a public repository can be read with no valid token
		return err
	}
	about, err := head.Repository(ctx, head.Repo)
	if err != nil {
		return err
	}
	p.target, p.head = &head, head.Repo
	if about.Parent == "" { // another remote is then a mirror, which cannot take a request from here
		p.route.Base = p.route.Push
		return nil
	}
	target, err := h.svc.Forge(ctx, root, p.route.Base.URL)
	switch {
	case err != nil:
		return err
	case target.URL != head.URL, target.Repo.Is(head.Repo):
		p.route.Base = p.route.Push
		p.note("%s is a fork of %s, for which you have no remote named upstream, so the request stays in the fork",
			head.Repo, about.Parent)
		return nil
	}
	p.target = &target
	_, err = target.Repository(ctx, target.Repo)
	return err
}

// openRequest opens the pull request for the pushed commit, or finds the one that an earlier attempt opened.
func (h *job) openRequest(
	ctx context.Context,
	repo *land.Repo,
	p *publication,
) (opened run.PullRequestOpened, err error) {
	state := h.State()
	text := pullText{
		report:  h.svc.Runs.History.Report(state),
		message: cmp.Or(state.Landing.Message, state.Message()),
		issue:   issueLine(state.Terms.Issue, p.target),
	}
	if part := state.Part(); part != nil && !part.Last() { // merging one step does not settle the issue
		text.issue = strings.Replace(text.issue, "Closes", "Part of", 1)
	}
	if text.template, err = repo.RequestTemplate(ctx, p.baseTip); err != nil {
		return opened, err
	}
	redact := h.Agents.Redactor.String
	proposal := forge.Proposal{
		Head:  forge.Head{Repo: p.head, Branch: state.Landing.Branch},
		Base:  p.base,
		Title: redact(text.title()),
		Body:  redact(text.body()),
		Draft: p.Draft,
	}
	if p.target == nil {
		url, err := repo.PullRequest(ctx, land.PullRequest{
			Command:   p.program,
			Base:      proposal.Base,
			Head:      proposal.Head.Branch,
			ForkOwner: p.route.ForkOwner(),
			Title:     proposal.Title,
			Body:      proposal.Body,
			Draft:     proposal.Draft,
		})
		return run.PullRequestOpened{URL: redact(url)}, err
	}
	request, err := p.target.FindRequest(ctx, p.target.Repo, proposal.Head, proposal.Base)
	if err != nil {
		return opened, err
	}
	if request == nil || request.HeadCommit != state.Landing.Commit {
		made, err := p.target.OpenRequest(ctx, p.target.Repo, proposal)
		if err != nil {
			return opened, err
		}
		request = &made
	} else if request.State != forge.Open {
		p.note("the pull request for this commit was opened earlier, and has been %s since", request.State)
	}
	return run.PullRequestOpened{URL: redact(request.URL), Pull: &run.Pull{
		Forge:      string(p.target.Kind),
		Repository: string(p.target.Repo),
		Number:     request.Number,
		BaseRemote: p.route.Base.Name,
		Base:       proposal.Base,
		Remote:     p.route.Push.Name,
		Head:       proposal.Head.Branch,
		Draft:      request.Draft,
	}}, nil
}
