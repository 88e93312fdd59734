package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/landrail/landrail/internal/forge"
)

func (c *client) Issue(ctx context.Context, repo forge.Repo, number int) (forge.Issue, error) {
	doing := fmt.Sprintf("read issue %d of %s", number, repo)
	found, response, err := c.api.Issues.GetIssue(string(repo), int64(number), api.WithContext(ctx))
	if err = orEmpty(err, found == nil || found.Author == nil); err != nil {
		return forge.Issue{}, classify(doing, response, err)
	}
	notes, err := allPages(doing, func(page api.ListOptions) ([]*api.Note, *api.Response, error) {
		options := &api.ListIssueNotesOptions{OrderBy: new("created_at"), Sort: new("asc"), ListOptions: page}
		return c.api.Notes.ListIssueNotes(string(repo), int64(number), options, api.WithContext(ctx))
	})
	if err != nil {
		return forge.Issue{}, err
	}
	issue := forge.Issue{
		Number: number, URL: found.WebURL, Title: found.Title, Body: found.Description, Closed: found.State == "closed",
	}
	members, author := c.newMembers(repo), api.NoteAuthor{ID: found.Author.ID, Username: found.Author.Username}
	if issue.Author, err = members.author(ctx, author); err != nil {
		return forge.Issue{}, err
	}
	for _, note := range slices.DeleteFunc(notes, leftOut) {
		comment := fromNote(note, found.WebURL)
		if comment.Author, err = members.author(ctx, note.Author); err != nil {
			return forge.Issue{}, err
		}
		issue.Comments = append(issue.Comments, comment)
	}
	return issue, nil
}

func (c *client) Comments(ctx context.Context, repo forge.Repo, number int) ([]forge.Comment, error) {
	discussions, err := allPages(fmt.Sprintf("read the comments on merge request %d of %s", number, repo),
		func(page api.ListOptions) ([]*api.Discussion, *api.Response, error) {
			options := &api.ListMergeRequestDiscussionsOptions{ListOptions: page}
			return c.api.Discussions.ListMergeRequestDiscussions(
				string(repo),
				int64(number),
				options,
				api.WithContext(ctx),
			)
		})
	if err != nil {
		return nil, err
	}
	var comments []forge.Comment
	members := c.newMembers(repo)
	for _, discussion := range discussions {
		outdated := slices.ContainsFunc(discussion.Notes, func(note *api.Note) bool {
			return note != nil && note.System && strings.HasPrefix(note.Body, "changed this line in")
		})
		for _, note := range slices.DeleteFunc(discussion.Notes, leftOut) {
			comment := fromNote(note, c.requestURL(repo, number))
			if comment.Author, err = members.author(ctx, note.Author); err != nil {
				return nil, err
			}
			// A reply would turn a plain comment into an unresolved thread, which can block the merge.
			if !discussion.IndividualNote {
				comment.Thread = discussion.ID
			}
			if outdated {
				comment.Line = 0 // The old number would point at other code.
			}
			comments = append(comments, comment)
		}
	}
	slices.SortStableFunc(comments, func(a, b forge.Comment) int { return a.Created.Compare(b.Created) })
	return comments, nil
}

func (c *client) Reply(
	ctx context.Context, repo forge.Repo, number int, to forge.Comment, body string,
) (forge.Comment, error) {
	body = withoutQuickActions(body)
	var note *api.Note
	var response *api.Response
	var err error
	if to.Thread == "" {
		note, response, err = c.api.Notes.CreateMergeRequestNote(string(repo), int64(number),
			&api.CreateMergeRequestNoteOptions{Body: &body}, api.WithContext(ctx))
	} else {
		note, response, err = c.api.Discussions.AddMergeRequestDiscussionNote(string(repo), int64(number), to.Thread,
			&api.AddMergeRequestDiscussionNoteOptions{Body: &body}, api.WithContext(ctx))
	}
	if err = orEmpty(err, note == nil || note.ID == 0); err != nil {
		return forge.Comment{}, classify(fmt.Sprintf("comment on merge request %d of %s", number, repo), response, err)
	}
	comment := fromNote(note, c.requestURL(repo, number))
	comment.Thread = to.Thread
	return comment, nil
}

// leftOut is true of GitLab's own notes, and of internal notes, whose content an answer could make public.
func leftOut(note *api.Note) bool { return note == nil || note.System || note.Internal }

func (c *client) requestURL(repo forge.Repo, number int) string {
	return fmt.Sprintf("%s/%s/-/merge_requests/%d", c.webURL, repo, number)
}

func fromNote(note *api.Note, page string) forge.Comment {
	comment := forge.Comment{
		ID: fmt.Sprint("note-", note.ID), Author: forge.Author{Login: note.Author.Username}, Body: note.Body,
		URL: fmt.Sprintf("%s#note_%d", page, note.ID), Resolved: note.Resolved,
	}
	if note.CreatedAt != nil {
		comment.Created = *note.CreatedAt
	}
	if position := note.Position; position != nil {
		comment.Path, comment.Line = cmp.Or(position.NewPath, position.OldPath), int(position.NewLine)
	}
	return comment
}
