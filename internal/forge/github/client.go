// Package github is the forge.Forge for github.com and GitHub Enterprise.
package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	api "github.com/google/go-github/v93/github"

	"github.com/landrail/landrail/internal/forge"
)

const (
	pageSize = 100
	// maxPages ends a list that a broken server never ends.
	maxPages = 100
)

var (
	errEmptyReply = errors.New("the reply was empty")
	errEndless    = fmt.Errorf("the list has more than %d pages", maxPages)
)

type client struct {
	api *api.Client
	// graphQL is the address of the GraphQL API. It is empty without a token, since that API needs one.
	graphQL string
}

// APIAddress returns the address of the REST API of the GitHub whose web pages are at webURL.
func APIAddress(webURL string) string {
	if parsed, err := url.Parse(webURL); err == nil {
		host := strings.TrimPrefix(strings.ToLower(parsed.Host), "www.")
		if host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
			return "https://api." + host + "/"
		}
	}
	return webURL + "/api/v3/"
}

// New returns a client. The connection's HTTP client must allow APIAddress.
func New(connection forge.Connection) (forge.Forge, error) {
	address, httpClient := APIAddress(connection.URL), *connection.HTTP
	options := []api.ClientOptionsFunc{
		api.WithHTTPClient(&httpClient), api.WithURLs(&address, &address),
		api.WithUserAgent("landrail"), api.WithDisableRateLimitCheck(),
	}
	graphQL := ""
	if connection.Token != "" {
		options = append(options, api.WithAuthToken(connection.Token))
		graphQL = strings.TrimSuffix(address, "v3/") + "graphql"
	}
	rest, err := api.NewClient(options...)
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", connection.URL, err)
	}
	return &client{api: rest, graphQL: graphQL}, nil
}

func (c *client) User(ctx context.Context) (string, error) {
	user, response, err := c.api.Users.Get(ctx, "")
	return user.GetLogin(), classify("find out whose token this is", response, orEmpty(err, user.GetLogin() == ""))
}

func (c *client) Repository(ctx context.Context, repo forge.Repo) (forge.Repository, error) {
	owner, name := repo.Split()
	found, response, err := c.api.Repositories.Get(ctx, owner, name)
	return forge.Repository{
		Repo:          forge.Repo(found.GetFullName()),
		DefaultBranch: found.GetDefaultBranch(),
		Parent:        forge.Repo(found.GetParent().GetFullName()),
	}, classify("read "+string(repo), response, orEmpty(err, found.GetFullName() == ""))
}

// orEmpty makes an error of a reply without content, which the library takes for a success.
func orEmpty(err error, empty bool) error {
	if err == nil && empty {
		return errEmptyReply
	}
	return err
}

// classify is forge.Classify with GitHub's own words, and with the rate limits that no header announces.
func classify(doing string, response *api.Response, err error) error {
	var raw *http.Response
	if response != nil {
		raw = response.Response
	}
	classified := forge.Classify(doing, raw, err)
	failure, ok := errors.AsType[*forge.Error](classified)
	if !ok {
		return classified
	}
	if limit, ok := errors.AsType[*api.AbuseRateLimitError](err); ok {
		failure.Reason, failure.Detail = forge.RateLimited, limit.Message
	}
	if limit, ok := errors.AsType[*api.RateLimitError](err); ok {
		failure.Detail = limit.Message
	}
	if refusal, ok := errors.AsType[*api.ErrorResponse](err); ok && refusal.Message != "" {
		failure.Detail = refusal.Message
		for _, cause := range refusal.Errors {
			if cause.Message == "" {
				cause.Message = cause.Field + " is " + cause.Code
			}
			failure.Detail += ": " + cause.Message
		}
	}
	return failure
}

// allPages reads a list to its end.
func allPages[T any](doing string, read func(api.ListOptions) ([]T, *api.Response, error)) ([]T, error) {
	var all []T
	options := api.ListOptions{PerPage: pageSize}
	for range maxPages {
		page, response, err := read(options)
		if err = orEmpty(err, page == nil); err != nil {
			return nil, classify(doing, response, err)
		}
		all = append(all, page...)
		if response.NextPage == 0 {
			return all, nil
		}
		options.Page = response.NextPage
	}
	return nil, classify(doing, nil, errEndless)
}
