package gitea

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/forge"
)

// Gitea knows a draft by the start of its title.
var draftPrefix = lazyregexp.New(`(?i)^(WIP:|\[WIP\])\s*`)

func requestOf(pull *sdk.PullRequest) forge.Request {
	request := forge.Request{
		Number: int(pull.Index), URL: pull.HTMLURL, Body: pull.Body, State: forge.Open,
		Title: draftPrefix().ReplaceAllString(pull.Title, ""),
	}
	request.Draft = pull.Draft || request.Title != pull.Title
	switch {
	case pull.HasMerged:
		request.State = forge.Merged
	case pull.State == sdk.StateClosed:
		request.State = forge.Closed
	default:
		request.Conflicts = !pull.Mergeable && !request.Draft
	}
	if pull.Head != nil {
		// The label keeps the branch's name after the branch is deleted, and the ref does not.
		request.Head = forge.Head{Repo: repoOf(pull.Head.Repository), Branch: cmp.Or(pull.Head.Name, pull.Head.Ref)}
		request.HeadCommit = pull.Head.Sha
	}
	if pull.Base != nil {
		request.Base = pull.Base.Ref
	}
	return request
}

// one turns the reply of a call for one request into its result.
func one(doing string, pull *sdk.PullRequest, response *sdk.Response, err error) (forge.Request, error) {
	if err == nil && (pull == nil || pull.Index == 0) {
		err = errEmpty
	}
	if err != nil {
		return forge.Request{}, failure(doing, response, err)
	}
	return requestOf(pull), nil
}

func (c client) Request(ctx context.Context, repo forge.Repo, number int) (forge.Request, error) {
	s, err := c.session(ctx, repo)
	if err != nil {
		return forge.Request{}, err
	}
	pull, response, err := s.api.GetPullRequest(s.owner, s.name, int64(number))
	return one(fmt.Sprintf("read pull request %d of %s", number, repo), pull, response, err)
}

func (c client) FindRequest(
	ctx context.Context,
	repo forge.Repo,
	head forge.Head,
	base string,
) (*forge.Request, error) {
	s, err := c.session(ctx, repo)
	if err != nil {
		return nil, err
	}
	if open, err := s.find(sdk.StateOpen, head, base); open != nil || err != nil {
		return open, err
	}
	return s.find(sdk.StateClosed, head, base)
}

// recentlyClosed is how many pages of closed requests are searched. A busy repository has thousands.
const recentlyClosed = 2

// find searches the list, since the server's own look-up by branch may give any of several requests.
func (s *session) find(state sdk.StateType, head forge.Head, base string) (latest *forge.Request, err error) {
	pulls, err := all("list the pull requests of "+string(s.repo),
		func(page sdk.ListOptions) ([]*sdk.PullRequest, *sdk.Response, error) {
			options := sdk.ListPullRequestsOptions{ListOptions: page, State: state, Sort: "oldest"}
			if state == sdk.StateClosed {
				options.Sort = "recentupdate"
			}
			pulls, response, err := s.api.ListRepoPullRequests(s.owner, s.name, options)
			if state == sdk.StateClosed && page.Page > recentlyClosed {
				pulls = nil
			}
			return pulls, response, err
		})
	for _, pull := range pulls {
		request := requestOf(pull)
		same := request.Head.Repo.Is(cmp.Or(head.Repo, s.repo)) && request.Head.Branch == head.Branch
		if same && request.Base == base && (latest == nil || request.Number > latest.Number) {
			latest = &request
		}
	}
	return latest, err
}

func (c client) OpenRequest(ctx context.Context, repo forge.Repo, proposal forge.Proposal) (forge.Request, error) {
	s, err := c.session(ctx, repo)
	if err != nil {
		return forge.Request{}, err
	}
	options := sdk.CreatePullRequestOption{
		Head: proposal.Head.Branch, Base: proposal.Base, Title: strings.TrimSpace(proposal.Title), Body: proposal.Body,
	}
	if from := cmp.Or(proposal.Head.Repo, repo); !from.Is(repo) {
		owner, _ := from.Split()
		options.Head = owner + ":" + options.Head
	}
	if proposal.Draft && !draftPrefix().MatchString(options.Title) {
		options.Title = "WIP: " + options.Title
	}
	pull, response, err := s.api.CreatePullRequest(s.owner, s.name, options)
	request, err := one(fmt.Sprintf("open a pull request from %s in %s", options.Head, repo), pull, response, err)
	if forge.Is(err, forge.Refused) || forge.Is(err, forge.Unavailable) {
		// The server refuses a second request, and may have opened this one before its reply was lost.
		if open, _ := s.find(sdk.StateOpen, proposal.Head, proposal.Base); open != nil {
			return *open, nil
		}
	}
	return request, err
}
