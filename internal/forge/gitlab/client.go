// Package gitlab is the forge.Forge for gitlab.com and self-managed GitLab.
package gitlab

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	api "gitlab.com/gitlab-org/api/client-go/v3"
	"golang.org/x/oauth2"

	"github.com/landrail/landrail/internal/forge"
)

const (
	pageSize = 100
	// maxPages ends a list that a broken server never ends.
	maxPages = 100
)

var errEmptyReply = errors.New("the reply was empty")

type client struct {
	api    *api.Client
	webURL string
}

// New returns a client. It sends the token as a bearer token, which serves for access tokens and OAuth alike.
func New(connection forge.Connection) (forge.Forge, error) {
	var source api.AuthSource = api.Unauthenticated{}
	if connection.Token != "" {
		source = api.OAuthTokenSource{
			TokenSource: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: connection.Token}),
		}
	}
	rest, err := api.NewAuthSourceClient(source,
		api.WithBaseURL(connection.URL+"/api/v4/"), api.WithHTTPClient(connection.HTTP), api.WithUserAgent("landrail"),
		api.WithoutRetries(), api.WithURLWarningLogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", connection.URL, err)
	}
	return &client{api: rest, webURL: connection.URL}, nil
}

func (c *client) User(ctx context.Context) (string, error) {
	user, response, err := c.api.Users.CurrentUser(api.WithContext(ctx))
	if err = orEmpty(err, user == nil || user.Username == ""); err != nil {
		return "", classify("find out whose token this is", response, err)
	}
	return user.Username, nil
}

func (c *client) Repository(ctx context.Context, repo forge.Repo) (forge.Repository, error) {
	project, err := readProject(ctx, c, string(repo))
	if err != nil {
		return forge.Repository{}, err
	}
	repository := forge.Repository{Repo: forge.Repo(project.PathWithNamespace), DefaultBranch: project.DefaultBranch}
	if parent := project.ForkedFromProject; parent != nil {
		repository.Parent = forge.Repo(parent.PathWithNamespace)
	}
	return repository, nil
}

// readProject reads a project by its path or its number.
func readProject[ID string | int64](ctx context.Context, c *client, id ID) (*api.Project, error) {
	project, response, err := c.api.Projects.GetProject(id, nil, api.WithContext(ctx))
	return project, classify(fmt.Sprint("read project ", id), response, orEmpty(err, project == nil || project.ID == 0))
}

// get reads a path of the API into a value.
func (c *client) get(ctx context.Context, path string, into any) (*api.Response, error) {
	request, err := c.api.NewRequest(http.MethodGet, path, nil, []api.RequestOptionFunc{api.WithContext(ctx)})
	if err != nil {
		return nil, err
	}
	return c.api.Do(request, into)
}

// orEmpty makes an error of a reply without content.
func orEmpty(err error, empty bool) error {
	if err == nil && empty {
		return errEmptyReply
	}
	return err
}

// classify is forge.Classify with GitLab's own words.
func classify(doing string, response *api.Response, err error) error {
	var raw *http.Response
	if response != nil {
		raw = response.Response
	}
	if refusal, ok := errors.AsType[*api.ErrorResponse](err); ok && refusal.Message != "" {
		err = errors.New(refusal.Message)
	}
	return forge.Classify(doing, raw, err)
}

// allPages reads a list to its end.
func allPages[T any](doing string, read func(api.ListOptions) ([]*T, *api.Response, error)) ([]*T, error) {
	var all []*T
	options := api.ListOptions{PerPage: pageSize}
	for range maxPages {
		page, response, err := read(options)
		if err = orEmpty(err, page == nil); err != nil {
			return nil, classify(doing, response, err)
		}
		for _, element := range page {
			if element != nil {
				all = append(all, element)
			}
		}
		if response.NextPage == 0 {
			return all, nil
		}
		options.Page = response.NextPage
	}
	return nil, classify(doing, nil, fmt.Errorf("the list has more than %d pages", maxPages))
}
