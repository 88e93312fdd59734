package github

import (
	"context"
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/forge"
)

// An access finds out who may push to a repository. It lives for one call, so that a withdrawn right is noticed.
type access struct {
	client *client
	repo   forge.Repo
	// request is the number of the pull request whose authors are asked about, or 0.
	request int
	known   map[string]bool
	// hidden is true once GitHub has refused to give permissions to this token.
	hidden bool
}

func (c *client) newAccess(repo forge.Repo, request int) *access {
	return &access{client: c, repo: repo, request: request, known: map[string]bool{}}
}

func (a *access) markAll(ctx context.Context, comments []forge.Comment) error {
	for i := range comments {
		if err := a.mark(ctx, &comments[i].Author); err != nil {
			return err
		}
	}
	return nil
}

// mark sets CanWrite. A comment's author_association is no proof, since members and collaborators may be readers.
func (a *access) mark(ctx context.Context, author *forge.Author) error {
	if _, asked := a.known[author.Login]; !asked && !a.hidden && author.Login != "" {
		if err := a.ask(ctx, author.Login); err != nil {
			return err
		}
	}
	owner, _ := a.repo.Split()
	author.CanWrite = a.known[author.Login] || a.hidden && strings.EqualFold(author.Login, owner)
	return nil
}

func (a *access) ask(ctx context.Context, login string) error {
	owner, name := a.repo.Split()
	level, response, err := a.client.api.Repositories.GetPermissionLevel(ctx, owner, name, login)
	err = classify(fmt.Sprintf("find out whether %s may push to %s", login, a.repo), response,
		orEmpty(err, level.GetPermission() == ""))
	switch {
	case err == nil, forge.Is(err, forge.NotFound):
		// GitHub reports the maintain role as write, and a custom role as the role that it is built on.
		a.known[login] = level.GetPermission() == "admin" || level.GetPermission() == "write"
		return nil
	case forge.Is(err, forge.Forbidden), forge.Is(err, forge.BadToken) && a.client.graphQL == "":
		// Someone who contributes from a fork may not read permissions, but each review tells of its author.
		a.hidden = true
		return a.learnFromReviews(ctx)
	}
	return err
}

func (a *access) learnFromReviews(ctx context.Context) error {
	if a.request == 0 {
		return nil
	}
	type review struct {
		Author  struct{ Login string }
		CanPush bool `json:"authorCanPushToRepository"`
	}
	reviews, err := listOfRequest[review](ctx, a.client, a.repo, a.request,
		listQuery{field: "reviews", selection: "author { login } authorCanPushToRepository"})
	for _, review := range reviews {
		if review.Author.Login != "" {
			a.known[review.Author.Login] = review.CanPush
		}
	}
	return err
}
