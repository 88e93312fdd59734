package gitea

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/landrail/landrail/internal/forge"
)

// A line comment's Thread says on which side of the diff it is. Gitea makes one thread of all comments on a line.
const (
	oldSide = "old"
	newSide = "new"
)

func (s *session) discussion(number int) ([]forge.Comment, error) {
	found, err := all(fmt.Sprintf("read the comments on %s#%d", s.repo, number),
		func(page sdk.ListOptions) ([]*sdk.Comment, *sdk.Response, error) {
			return s.api.ListIssueComments(
				s.owner,
				s.name,
				int64(number),
				sdk.ListIssueCommentOptions{ListOptions: page},
			)
		})
	if err != nil {
		return nil, err
	}
	var comments []forge.Comment
	seen := map[int64]bool{} // some versions give the whole list as every page
	for _, remark := range found {
		if seen[remark.ID] {
			continue
		}
		seen[remark.ID] = true
		comment := commentOf(remark)
		if comment.Author, err = s.author(remark.Poster, remark.OriginalAuthor); err != nil {
			return nil, err
		}
		comments = append(comments, comment)
	}
	return comments, nil
}

func commentOf(remark *sdk.Comment) forge.Comment {
	return forge.Comment{
		ID: fmt.Sprint("comment-", remark.ID), Author: forge.Author{Login: login(remark.Poster)},
		Body: remark.Body, URL: remark.HTMLURL, Created: remark.Created,
	}
}

func (c client) Comments(ctx context.Context, repo forge.Repo, number int) ([]forge.Comment, error) {
	s, err := c.session(ctx, repo)
	if err != nil {
		return nil, err
	}
	comments, err := s.discussion(number)
	if err != nil {
		return nil, err
	}
	reviews, err := s.reviews(number)
	if err != nil {
		return nil, err
	}
	for _, review := range reviews {
		if review.State == sdk.ReviewStatePending || review.State == sdk.ReviewStateRequestReview {
			continue
		}
		more, err := s.review(number, review)
		if err != nil {
			return nil, err
		}
		comments = append(comments, more...)
	}
	slices.SortStableFunc(comments, func(a, b forge.Comment) int { return a.Created.Compare(b.Created) })
	return comments, nil
}

// review returns a review's text, if it has any, and its line comments.
func (s *session) review(number int, review *sdk.PullReview) (comments []forge.Comment, err error) {
	if strings.TrimSpace(review.Body) != "" {
		summary := forge.Comment{
			ID: fmt.Sprint("review-", review.ID), Body: review.Body, URL: review.HTMLURL,
			Created: review.Submitted, Resolved: review.Dismissed,
			Verdict: map[sdk.ReviewStateType]forge.Verdict{
				sdk.ReviewStateApproved: forge.Approved, sdk.ReviewStateRequestChanges: forge.ChangesRequested,
			}[review.State],
		}
		if summary.Author, err = s.author(review.Reviewer, ""); err != nil {
			return nil, err
		}
		comments = append(comments, summary)
	}
	if review.CodeCommentsCount == 0 {
		return comments, nil
	}
	lines, err := s.lineComments(number, review.ID)
	return append(comments, lines...), err
}

func (s *session) lineComments(number int, review int64) ([]forge.Comment, error) {
	found, response, err := s.api.ListPullReviewComments(s.owner, s.name, int64(number), review)
	if err != nil {
		return nil, failure(fmt.Sprintf("read the line comments on %s#%d", s.repo, number), response, err)
	}
	found = slices.DeleteFunc(found, func(remark *sdk.PullReviewComment) bool { return remark == nil })
	slices.SortFunc(found, func(a, b *sdk.PullReviewComment) int { return cmp.Compare(a.ID, b.ID) })
	var comments []forge.Comment
	for _, remark := range found {
		comment := forge.Comment{
			ID: fmt.Sprint("comment-", remark.ID), Thread: newSide, Body: remark.Body, URL: remark.HTMLURL,
			Created: remark.Created, Path: remark.Path, Line: int(remark.LineNum), Resolved: remark.Resolver != nil,
		}
		if remark.LineNum == 0 {
			comment.Thread, comment.Line = oldSide, int(remark.OldLineNum)
		}
		if comment.Author, err = s.author(remark.Reviewer, ""); err != nil {
			return nil, err
		}
		comments = append(comments, comment)
	}
	return comments, nil
}

func (c client) Reply(
	ctx context.Context, repo forge.Repo, number int, to forge.Comment, body string,
) (forge.Comment, error) {
	s, err := c.session(ctx, repo)
	if err != nil {
		return forge.Comment{}, err
	}
	if to.Path != "" && to.Line > 0 {
		// Posting a review would also publish the one that the person is still writing.
		if writing, err := s.hasPendingReview(number); err != nil {
			return forge.Comment{}, err
		} else if !writing {
			return s.replyOnLine(number, to, body)
		}
	}
	posted, response, err := s.api.CreateIssueComment(
		s.owner, s.name, int64(number), sdk.CreateIssueCommentOption{Body: body})
	if err == nil && posted.ID == 0 {
		err = errEmpty
	}
	if err != nil {
		return forge.Comment{}, failure(fmt.Sprintf("comment on %s#%d", repo, number), response, err)
	}
	return commentOf(posted), nil
}

// hasPendingReview reports whether the token can see an unfinished review. Only an administrator sees other people's.
func (s *session) hasPendingReview(number int) (bool, error) {
	reviews, err := s.reviews(number)
	return slices.ContainsFunc(reviews, func(r *sdk.PullReview) bool { return r.State == sdk.ReviewStatePending }), err
}

func (s *session) reviews(number int) ([]*sdk.PullReview, error) {
	return all(fmt.Sprintf("read the reviews of %s#%d", s.repo, number),
		func(page sdk.ListOptions) ([]*sdk.PullReview, *sdk.Response, error) {
			return s.api.ListPullReviews(s.owner, s.name, int64(number), sdk.ListPullReviewsOptions{ListOptions: page})
		})
}

// replyOnLine posts a review of one comment on the same line, which is the only way that every version has.
func (s *session) replyOnLine(number int, to forge.Comment, body string) (forge.Comment, error) {
	doing := fmt.Sprintf("answer a comment on %s#%d", s.repo, number)
	line := sdk.CreatePullReviewComment{Path: to.Path, Body: body, NewLineNum: int64(to.Line)}
	if to.Thread == oldSide {
		line.OldLineNum, line.NewLineNum = line.NewLineNum, 0
	}
	review, response, err := s.api.CreatePullReview(s.owner, s.name, int64(number),
		sdk.CreatePullReviewOptions{State: sdk.ReviewStateComment, Comments: []sdk.CreatePullReviewComment{line}})
	if err != nil {
		return forge.Comment{}, failure(doing, response, err)
	}
	posted, err := s.lineComments(number, review.ID)
	if err != nil || len(posted) == 0 {
		return forge.Comment{}, cmp.Or(err, failure(doing, nil, errEmpty))
	}
	return posted[len(posted)-1], nil
}
