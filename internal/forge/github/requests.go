package github

import (
	"cmp"
	"context"
	"fmt"

	api "github.com/google/go-github/v93/github"

	"github.com/landrail/landrail/internal/forge"
)

func (c *client) FindRequest(
	ctx context.Context,
	repo forge.Repo,
	head forge.Head,
	base string,
) (*forge.Request, error) {
	owner, name := repo.Split()
	head.Repo = cmp.Or(head.Repo, repo)
	doing := fmt.Sprintf("look for a pull request from %s in %s", head.Branch, repo)
	pulls, err := allPages(doing, func(page api.ListOptions) ([]*api.PullRequest, *api.Response, error) {
		return c.api.PullRequests.List(ctx, owner, name,
			&api.PullRequestListOptions{State: "all", Head: label(head), Base: base, ListOptions: page})
	})
	if err != nil {
		return nil, err
	}
	var latest *forge.Request
	for _, pull := range pulls {
		// The filter names only the owner, who may have several forks.
		request := toRequest(pull)
		if !request.Head.Repo.Is(head.Repo) || request.Head.Branch != head.Branch || request.Base != base {
			continue
		}
		if request.State == forge.Open {
			return &request, nil
		}
		if latest == nil || request.Number > latest.Number {
			latest = &request
		}
	}
	return latest, nil
}

func (c *client) OpenRequest(ctx context.Context, repo forge.Repo, proposal forge.Proposal) (forge.Request, error) {
	owner, name := repo.Split()
	head := forge.Head{Repo: cmp.Or(proposal.Head.Repo, repo), Branch: proposal.Head.Branch}
	create := api.CreatePullRequest{
		Title: &proposal.Title, Body: &proposal.Body, Head: label(head), Base: proposal.Base, Draft: &proposal.Draft,
	}
	if headOwner, _ := head.Repo.Split(); !head.Repo.Is(repo) && forge.Repo(headOwner).Is(forge.Repo(owner)) {
		// The owner's name does not tell an organisation's fork from its parent.
		create.HeadRepo = new(string(head.Repo))
	}
	pull, response, err := c.api.PullRequests.Create(ctx, owner, name, create)
	err = classify("open a pull request in "+string(repo), response, orEmpty(err, pull.GetNumber() == 0))
	if forge.Is(err, forge.Refused) || forge.Is(err, forge.Unavailable) {
		// GitHub refuses a second request, and a request may exist although the reply was lost.
		if found, _ := c.FindRequest(ctx, repo, head, proposal.Base); found != nil && found.State == forge.Open {
			return *found, nil
		}
	}
	if err != nil {
		return forge.Request{}, err
	}
	return toRequest(pull), nil
}

func (c *client) Request(ctx context.Context, repo forge.Repo, number int) (forge.Request, error) {
	owner, name := repo.Split()
	pull, response, err := c.api.PullRequests.Get(ctx, owner, name, number)
	if err = orEmpty(err, pull.GetNumber() == 0); err != nil {
		return forge.Request{}, classify(fmt.Sprintf("read pull request %d of %s", number, repo), response, err)
	}
	return toRequest(pull), nil
}

// label returns a head as owner:branch.
func label(head forge.Head) string {
	owner, _ := head.Repo.Split()
	return owner + ":" + head.Branch
}

func toRequest(pull *api.PullRequest) forge.Request {
	state := forge.Closed
	switch {
	case pull.GetState() == "open":
		state = forge.Open
	case pull.GetMerged() || pull.MergedAt != nil: // A list gives only the time.
		state = forge.Merged
	}
	head := pull.GetHead()
	return forge.Request{
		Number: pull.GetNumber(), URL: pull.GetHTMLURL(), Title: pull.GetTitle(), Body: pull.GetBody(),
		State: state, Draft: pull.GetDraft(), Base: pull.GetBase().GetRef(), HeadCommit: head.GetSHA(),
		Head: forge.Head{Repo: forge.Repo(head.GetRepo().GetFullName()), Branch: head.GetRef()},
		// Mergeable is null while GitHub works it out.
		Conflicts: state == forge.Open && pull.Mergeable != nil && !*pull.Mergeable,
	}
}
