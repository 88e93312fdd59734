package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	api "github.com/google/go-github/v93/github"

	"github.com/landrail/landrail/internal/forge"
)

func (c *client) Issue(ctx context.Context, repo forge.Repo, number int) (forge.Issue, error) {
	owner, name := repo.Split()
	doing := fmt.Sprintf("read issue %d of %s", number, repo)
	found, response, err := c.api.Issues.Get(ctx, owner, name, number)
	if err = orEmpty(err, found.GetNumber() == 0); err != nil {
		return forge.Issue{}, classify(doing, response, err)
	}
	if found.IsPullRequest() {
		return forge.Issue{}, &forge.Error{Reason: forge.NotFound, Doing: doing, Detail: "that is a pull request"}
	}
	issue := forge.Issue{
		Number: found.GetNumber(), URL: found.GetHTMLURL(), Title: found.GetTitle(), Body: found.GetBody(),
		Author: forge.Author{Login: found.GetUser().GetLogin()}, Closed: found.GetState() == "closed",
	}
	if issue.Comments, err = c.conversation(ctx, repo, number); err != nil {
		return forge.Issue{}, err
	}
	access := c.newAccess(repo, 0)
	if err := access.mark(ctx, &issue.Author); err != nil {
		return forge.Issue{}, err
	}
	return issue, access.markAll(ctx, issue.Comments)
}

func (c *client) Comments(ctx context.Context, repo forge.Repo, number int) ([]forge.Comment, error) {
	owner, name := repo.Split()
	reviews, err := allPages(fmt.Sprintf("read the reviews of pull request %d of %s", number, repo),
		func(page api.ListOptions) ([]*api.PullRequestReview, *api.Response, error) {
			return c.api.PullRequests.ListReviews(ctx, owner, name, number, &page)
		})
	if err != nil {
		return nil, err
	}
	comments, err := c.conversation(ctx, repo, number)
	if err != nil {
		return nil, err
	}
	submitted := map[int64]*api.PullRequestReview{}
	for _, review := range reviews {
		if review.GetState() == "PENDING" {
			continue
		}
		submitted[review.GetID()] = review
		if review.GetBody() != "" {
			comments = append(comments, fromReview(review))
		}
	}
	lines, err := c.lineComments(ctx, repo, number, submitted)
	if err != nil {
		return nil, err
	}
	comments = append(comments, lines...)
	slices.SortStableFunc(comments, func(a, b forge.Comment) int { return a.Created.Compare(b.Created) })
	return comments, c.newAccess(repo, number).markAll(ctx, comments)
}

// conversation lists the comments on an issue or a request as a whole.
func (c *client) conversation(ctx context.Context, repo forge.Repo, number int) ([]forge.Comment, error) {
	owner, name := repo.Split()
	found, err := allPages(fmt.Sprintf("read the comments on %s#%d", repo, number),
		func(page api.ListOptions) ([]*api.IssueComment, *api.Response, error) {
			return c.api.Issues.ListComments(ctx, owner, name, number, &api.IssueListCommentsOptions{ListOptions: page})
		})
	var comments []forge.Comment
	for _, comment := range found {
		comments = append(comments, fromIssueComment(comment))
	}
	return comments, err
}

// lineComments lists the line comments, except those of reviews that have not been submitted.
func (c *client) lineComments(
	ctx context.Context, repo forge.Repo, number int, submitted map[int64]*api.PullRequestReview,
) ([]forge.Comment, error) {
	owner, name := repo.Split()
	found, err := allPages(fmt.Sprintf("read the line comments of pull request %d of %s", number, repo),
		func(page api.ListOptions) ([]*api.PullRequestComment, *api.Response, error) {
			options := &api.PullRequestListCommentsOptions{ListOptions: page}
			return c.api.PullRequests.ListComments(ctx, owner, name, number, options)
		})
	if err != nil || len(found) == 0 {
		return nil, err
	}
	resolved, err := c.resolvedThreads(ctx, repo, number)
	if err != nil {
		return nil, err
	}
	var comments []forge.Comment
	for _, line := range found {
		if review := line.GetPullRequestReviewID(); review != 0 && submitted[review] == nil {
			continue
		}
		comment := fromLineComment(line)
		comment.Resolved = resolved[comment.Thread]
		comments = append(comments, comment)
	}
	return comments, nil
}

func (c *client) Reply(
	ctx context.Context, repo forge.Repo, number int, to forge.Comment, body string,
) (forge.Comment, error) {
	owner, name := repo.Split()
	doing := fmt.Sprintf("comment on pull request %d of %s", number, repo)
	if to.Thread == "" {
		posted, response, err := c.api.Issues.CreateComment(
			ctx,
			owner,
			name,
			number,
			api.IssueCommentRequest{Body: body},
		)
		return fromIssueComment(posted), classify(doing, response, orEmpty(err, posted.GetID() == 0))
	}
	first, err := strconv.ParseInt(to.Thread, 10, 64)
	if err != nil {
		return forge.Comment{}, &forge.Error{Reason: forge.NotFound, Doing: doing, Detail: "no thread " + to.Thread}
	}
	posted, response, err := c.api.PullRequests.CreateCommentInReplyTo(ctx, owner, name, number, body, first)
	return fromLineComment(posted), classify(doing, response, orEmpty(err, posted.GetID() == 0))
}

func fromIssueComment(comment *api.IssueComment) forge.Comment {
	return forge.Comment{
		ID: fmt.Sprint("comment-", comment.GetID()), Author: forge.Author{Login: comment.GetUser().GetLogin()},
		Body: comment.GetBody(), URL: comment.GetHTMLURL(), Created: comment.GetCreatedAt().Time,
	}
}

// fromLineComment names a thread by its first comment, the only one that GitHub takes replies to. An outdated
// comment has no line, since its old number would point at other code.
func fromLineComment(comment *api.PullRequestComment) forge.Comment {
	return forge.Comment{
		ID: fmt.Sprint("line-", comment.GetID()), Author: forge.Author{Login: comment.GetUser().GetLogin()},
		Body: comment.GetBody(), URL: comment.GetHTMLURL(), Created: comment.GetCreatedAt().Time,
		Thread: strconv.FormatInt(cmp.Or(comment.GetInReplyTo(), comment.GetID()), 10),
		Path:   comment.GetPath(), Line: comment.GetLine(),
	}
}

func fromReview(review *api.PullRequestReview) forge.Comment {
	comment := forge.Comment{
		ID: fmt.Sprint("review-", review.GetID()), Author: forge.Author{Login: review.GetUser().GetLogin()},
		Body: review.GetBody(), URL: review.GetHTMLURL(), Created: review.GetSubmittedAt().Time,
	}
	switch review.GetState() {
	case "APPROVED":
		comment.Verdict = forge.Approved
	case "CHANGES_REQUESTED":
		comment.Verdict = forge.ChangesRequested
	case "DISMISSED":
		comment.Resolved = true
	}
	return comment
}
