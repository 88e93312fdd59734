// Package gitea is the client for Gitea and Forgejo.
package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	sdk "code.gitea.io/sdk/gitea"

	"github.com/landrail/landrail/internal/forge"
)

const (
	pageSize = 50
	// maxPages ends a list whose server always promises more.
	maxPages = 400
)

var errEmpty = errors.New("the reply is empty")

type client struct{ connection forge.Connection }

// New returns a client. It opens no connection.
func New(connection forge.Connection) (forge.Forge, error) { return client{connection}, nil }

// A session is one operation on one repository. The library binds a context to a client, so each has its own.
type session struct {
	api         *sdk.Client
	repo        forge.Repo
	owner, name string
	access      access
	anonymous   bool
}

func (c client) session(ctx context.Context, repo forge.Repo) (*session, error) {
	// Forgejo's versions do not compare with Gitea's, so the library must not decide by version.
	api, err := sdk.NewClient(c.connection.URL, sdk.SetContext(ctx), sdk.SetHTTPClient(c.connection.HTTP),
		sdk.SetToken(c.connection.Token), sdk.SetGiteaVersion(""))
	s := &session{api: api, repo: repo, anonymous: c.connection.Token == "", access: access{known: map[string]bool{}}}
	s.owner, s.name = repo.Split()
	return s, err
}

// failure classifies the error of a call. It is nil if err is.
func failure(doing string, response *sdk.Response, err error) error {
	var received *http.Response
	if response != nil {
		received = response.Response
	}
	return forge.Classify(doing, received, err)
}

// all collects every page of a list. A server may make pages smaller than asked, so only its headers end the list.
func all[T any](doing string, list func(sdk.ListOptions) ([]*T, *sdk.Response, error)) (items []*T, err error) {
	for page := 1; page <= maxPages; page++ {
		more, response, err := list(sdk.ListOptions{Page: page, PageSize: pageSize})
		if err != nil {
			return nil, failure(doing, response, err)
		}
		for _, item := range more {
			if item != nil {
				items = append(items, item)
			}
		}
		var total int
		_, _ = fmt.Sscan(response.Header.Get("X-Total-Count"), &total) // some lists have only a link
		if len(more) == 0 || response.NextPage == 0 && len(items) >= total {
			return items, nil
		}
	}
	return nil, failure(doing, nil, fmt.Errorf("the list has more than %d pages", maxPages))
}

func (c client) User(ctx context.Context) (string, error) {
	s, err := c.session(ctx, "")
	if err != nil {
		return "", err
	}
	user, response, err := s.api.GetMyUserInfo()
	if err == nil && login(user) == "" {
		err = errEmpty
	}
	return login(user), failure("find out whose token this is", response, err)
}

func login(user *sdk.User) string {
	if user == nil {
		return ""
	}
	return user.UserName
}

func (c client) Repository(ctx context.Context, repo forge.Repo) (forge.Repository, error) {
	s, err := c.session(ctx, repo)
	if err != nil {
		return forge.Repository{}, err
	}
	found, response, err := s.api.GetRepo(s.owner, s.name)
	if err == nil && found.FullName == "" {
		err = errEmpty
	}
	if err != nil {
		return forge.Repository{}, failure("read the repository "+string(repo), response, err)
	}
	return forge.Repository{Repo: repoOf(found), DefaultBranch: found.DefaultBranch, Parent: repoOf(found.Parent)}, nil
}

func repoOf(repository *sdk.Repository) forge.Repo {
	if repository == nil {
		return ""
	}
	return forge.Repo(repository.FullName)
}

func (c client) Issue(ctx context.Context, repo forge.Repo, number int) (forge.Issue, error) {
	s, err := c.session(ctx, repo)
	if err != nil {
		return forge.Issue{}, err
	}
	doing := fmt.Sprintf("read issue %d of %s", number, repo)
	found, response, err := s.api.GetIssue(s.owner, s.name, int64(number))
	switch {
	case err != nil:
		return forge.Issue{}, failure(doing, response, err)
	case found.Index == 0:
		return forge.Issue{}, failure(doing, response, errEmpty)
	case found.PullRequest != nil:
		return forge.Issue{}, &forge.Error{Reason: forge.NotFound, Doing: doing, Detail: "that is a pull request"}
	}
	issue := forge.Issue{
		Number: number, URL: found.HTMLURL, Title: found.Title, Body: found.Body,
		Closed: found.State == sdk.StateClosed,
	}
	if issue.Author, err = s.author(found.Poster, found.OriginalAuthor); err != nil {
		return forge.Issue{}, err
	}
	issue.Comments, err = s.discussion(number)
	return issue, err
}
