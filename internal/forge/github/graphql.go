package github

import (
	"context"
	"fmt"
	"net/http"

	api "github.com/google/go-github/v93/github"

	"github.com/landrail/landrail/internal/forge"
)

// resolvedThreads returns the IDs of the first comments of the resolved threads. Only GraphQL tells of them.
func (c *client) resolvedThreads(ctx context.Context, repo forge.Repo, number int) (map[string]bool, error) {
	type thread struct {
		IsResolved bool
		Comments   struct {
			Nodes []struct{ FullDatabaseID string }
		}
	}
	threads, err := listOfRequest[thread](ctx, c, repo, number,
		listQuery{field: "reviewThreads", selection: "isResolved comments(first: 1) { nodes { fullDatabaseId } }"})
	resolved := map[string]bool{}
	for _, thread := range threads {
		for _, first := range thread.Comments.Nodes {
			resolved[first.FullDatabaseID] = thread.IsResolved
		}
	}
	return resolved, err
}

// A listQuery names a list that belongs to a pull request, and the fields that are wanted of each element.
type listQuery struct{ field, selection string }

const listTemplate = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    list: %s(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { %s } }
  } }
}`

type listCall struct {
	Query     string `json:"query"`
	Variables struct {
		Owner  string `json:"owner"`
		Name   string `json:"name"`
		Number int    `json:"number"`
		After  string `json:"after,omitempty"`
	} `json:"variables"`
}

type listReply[T any] struct {
	Errors []struct{ Type, Message string }
	Data   struct {
		Repository struct {
			PullRequest struct {
				List *struct {
					Nodes    []T
					PageInfo struct {
						HasNextPage bool
						EndCursor   string
					}
				}
			}
		}
	}
}

// listOfRequest reads a list to its end. Without a token the list is empty.
func listOfRequest[T any](ctx context.Context, c *client, repo forge.Repo, number int, query listQuery) ([]T, error) {
	if c.graphQL == "" {
		return nil, nil
	}
	doing := fmt.Sprintf("read the reviews of pull request %d of %s", number, repo)
	call := listCall{Query: fmt.Sprintf(listTemplate, query.field, query.selection)}
	call.Variables.Owner, call.Variables.Name = repo.Split()
	call.Variables.Number = number
	var all []T
	for range maxPages {
		request, err := c.api.NewRequest(ctx, http.MethodPost, c.graphQL, call)
		if err != nil {
			return nil, classify(doing, nil, err)
		}
		var reply listReply[T]
		response, err := c.api.Do(request, &reply)
		if err == nil && len(reply.Errors) > 0 {
			return nil, graphQLError(doing, response, reply.Errors[0].Type, reply.Errors[0].Message)
		}
		list := reply.Data.Repository.PullRequest.List
		if err = orEmpty(err, list == nil); err != nil {
			return nil, classify(doing, response, err)
		}
		all = append(all, list.Nodes...)
		if !list.PageInfo.HasNextPage {
			return all, nil
		}
		call.Variables.After = list.PageInfo.EndCursor
	}
	return nil, classify(doing, nil, errEndless)
}

// graphQLError describes a failure that came, as GraphQL's do, with the status 200.
func graphQLError(doing string, response *api.Response, kind, message string) error {
	failure := &forge.Error{Reason: forge.Unavailable, Doing: doing, Detail: message}
	switch {
	case kind == "RATE_LIMITED", response.Header.Get("X-RateLimit-Remaining") == "0":
		failure.Reason, failure.RetryAt = forge.RateLimited, response.Rate.Reset.Time
	case kind == "NOT_FOUND":
		failure.Reason = forge.NotFound
	case kind == "FORBIDDEN", kind == "INSUFFICIENT_SCOPES":
		failure.Reason = forge.Forbidden
	}
	return failure
}
