package gitlab

import (
	"cmp"
	"context"
	"fmt"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/forge"
)

var draftPrefix = lazyregexp.New(`(?i)^(?:(?:draft:|\[draft\]|\(draft\))\s*)+`)

func (c *client) FindRequest(
	ctx context.Context,
	repo forge.Repo,
	head forge.Head,
	base string,
) (*forge.Request, error) {
	source, err := readProject(ctx, c, string(cmp.Or(head.Repo, repo)))
	if err != nil {
		return nil, err
	}
	doing := fmt.Sprintf("look for a merge request from %s in %s", head.Branch, repo)
	found, err := allPages(doing, func(page api.ListOptions) ([]*api.BasicMergeRequest, *api.Response, error) {
		options := &api.ListProjectMergeRequestsOptions{
			SourceBranch: &head.Branch,
			TargetBranch: &base,
			ListOptions:  page,
		}
		return c.api.MergeRequests.ListProjectMergeRequests(string(repo), options, api.WithContext(ctx))
	})
	if err != nil {
		return nil, err
	}
	var latest *forge.Request
	for _, merge := range found {
		// Other people's forks may have a branch of the same name.
		if merge.SourceProjectID != source.ID {
			continue
		}
		request := toRequest(merge, forge.Repo(source.PathWithNamespace))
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
	target, err := readProject(ctx, c, string(repo))
	if err != nil {
		return forge.Request{}, err
	}
	if proposal.Draft && !draftPrefix().MatchString(proposal.Title) {
		proposal.Title = "Draft: " + proposal.Title
	}
	// A request is created in the project that holds its branch. The target is always named, since a fork's
	// requests may otherwise go to its parent.
	source := cmp.Or(proposal.Head.Repo, repo)
	merge, response, err := c.api.MergeRequests.CreateMergeRequest(string(source), &api.CreateMergeRequestOptions{
		Title: &proposal.Title, Description: new(withoutQuickActions(proposal.Body)),
		SourceBranch: &proposal.Head.Branch, TargetBranch: &proposal.Base, TargetProjectID: &target.ID,
	}, api.WithContext(ctx))
	err = classify("open a merge request in "+string(repo), response, orEmpty(err, merge == nil || merge.IID == 0))
	if forge.Is(err, forge.Refused) || forge.Is(err, forge.Unavailable) {
		// GitLab refuses a second request, and a request may exist although the reply was lost.
		if found, _ := c.FindRequest(
			ctx,
			repo,
			proposal.Head,
			proposal.Base,
		); found != nil &&
			found.State == forge.Open {
			return *found, nil
		}
	}
	if err != nil {
		return forge.Request{}, err
	}
	return toRequest(&merge.BasicMergeRequest, source), nil
}

func (c *client) Request(ctx context.Context, repo forge.Repo, number int) (forge.Request, error) {
	merge, err := c.mergeRequest(ctx, repo, number)
	if err != nil {
		return forge.Request{}, err
	}
	var source forge.Repo
	switch merge.SourceProjectID {
	case 0: // The fork was deleted.
	case merge.TargetProjectID:
		source = repo
	default:
		fork, err := readProject(ctx, c, merge.SourceProjectID)
		if err == nil {
			source = forge.Repo(fork.PathWithNamespace)
		} else if !forge.Is(err, forge.NotFound) {
			return forge.Request{}, err
		}
	}
	return toRequest(&merge.BasicMergeRequest, source), nil
}

func (c *client) mergeRequest(ctx context.Context, repo forge.Repo, number int) (*api.MergeRequest, error) {
	merge, response, err := c.api.MergeRequests.GetMergeRequest(string(repo), int64(number), nil, api.WithContext(ctx))
	doing := fmt.Sprintf("read merge request %d of %s", number, repo)
	return merge, classify(doing, response, orEmpty(err, merge == nil || merge.IID == 0))
}

func toRequest(merge *api.BasicMergeRequest, source forge.Repo) forge.Request {
	state := forge.Open // A request is "locked" for the moment in which it is being merged.
	switch merge.State {
	case "merged":
		state = forge.Merged
	case "closed":
		state = forge.Closed
	}
	return forge.Request{
		Number: int(merge.IID), URL: merge.WebURL, Title: draftPrefix().ReplaceAllString(merge.Title, ""),
		Body: merge.Description, State: state, Draft: merge.Draft, Base: merge.TargetBranch,
		Head: forge.Head{Repo: source, Branch: merge.SourceBranch}, HeadCommit: merge.SHA,
		Conflicts: state == forge.Open && merge.HasConflicts,
	}
}
