package github

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	api "github.com/google/go-github/v93/github"

	"github.com/landrail/landrail/internal/forge"
)

func (c *client) Failures(ctx context.Context, repo forge.Repo, request forge.Request) ([]forge.Failure, error) {
	owner, name := repo.Split()
	doing := fmt.Sprintf("read the checks of pull request %d of %s", request.Number, repo)
	statuses, err := allPages(doing, func(page api.ListOptions) ([]*api.RepoStatus, *api.Response, error) {
		// The combined status holds only the latest status of each context.
		combined, response, err := c.api.Repositories.GetCombinedStatus(ctx, owner, name, request.HeadCommit, &page)
		return combined.GetStatuses(), response, err
	})
	if err != nil {
		return nil, err
	}
	runs, err := allPages(doing, func(page api.ListOptions) ([]*api.CheckRun, *api.Response, error) {
		options := &api.ListCheckRunsOptions{Filter: new("latest"), ListOptions: page}
		list, response, err := c.api.Checks.ListCheckRunsForRef(ctx, owner, name, request.HeadCommit, options)
		return list.GetCheckRuns(), response, err
	})
	if err != nil {
		return nil, err
	}
	var failures []forge.Failure
	for _, status := range statuses {
		if status.GetState() == "failure" || status.GetState() == "error" {
			failures = append(failures, forge.Failure{
				ID: fmt.Sprint("status-", status.GetID()), Name: status.GetContext(),
				Summary: status.GetDescription(), URL: status.GetTargetURL(),
			})
		}
	}
	for _, run := range runs {
		if !slices.Contains([]string{"failure", "timed_out", "startup_failure"}, run.GetConclusion()) {
			continue
		}
		failure, err := c.failedRun(ctx, repo, run)
		if err != nil {
			return nil, err
		}
		failures = append(failures, failure)
	}
	return failures, nil
}

// failedRun describes a check run. A log that has expired or is out of reach does not hide the failure.
func (c *client) failedRun(ctx context.Context, repo forge.Repo, run *api.CheckRun) (forge.Failure, error) {
	output := run.GetOutput()
	failure := forge.Failure{
		ID: fmt.Sprint("check-", run.GetID()), Name: run.GetName(), URL: run.GetHTMLURL(),
		Summary: forge.LogTail([]byte(strings.TrimSpace(output.GetTitle() + "\n" + output.GetSummary()))),
		Log:     forge.LogTail([]byte(output.GetText())),
	}
	if run.GetApp().GetSlug() != "github-actions" {
		return failure, nil
	}
	// A job of Actions has the ID of its check run. The reply redirects to storage, which gets no token.
	request, err := c.api.NewRequest(
		ctx,
		http.MethodGet,
		fmt.Sprintf("repos/%s/actions/jobs/%d/logs", repo, run.GetID()),
		nil,
	)
	if err != nil {
		return failure, classify("read the log of "+run.GetName(), nil, err)
	}
	var log bytes.Buffer
	response, err := c.api.Do(request, &log)
	err = classify("read the log of "+run.GetName(), response, err)
	switch {
	case err == nil:
		failure.Log = forge.LogTail(bytes.TrimPrefix(log.Bytes(), []byte("\ufeff")))
	case ctx.Err() != nil:
		return failure, ctx.Err()
	case forge.Is(err, forge.RateLimited):
		return failure, err
	default:
		// The error is not shown, because the address in it is signed.
		failure.Summary = strings.TrimSpace(failure.Summary + "\nThe job's log could not be read.")
	}
	return failure, nil
}
