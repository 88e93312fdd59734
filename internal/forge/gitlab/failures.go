package gitlab

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/landrail/landrail/internal/forge"
)

// A commit is one in a given project. A fork's pipelines run in the fork, unless a maintainer starts them.
type commit struct {
	project int64
	sha     string
}

func (c *client) Failures(ctx context.Context, repo forge.Repo, request forge.Request) ([]forge.Failure, error) {
	merge, err := c.mergeRequest(ctx, repo, request.Number)
	if err != nil {
		return nil, err
	}
	pipeline, err := c.pipelineOf(ctx, merge, request.HeadCommit)
	if err != nil {
		return nil, err
	}
	commits := []commit{{merge.TargetProjectID, request.HeadCommit}}
	if merge.SourceProjectID != 0 && merge.SourceProjectID != merge.TargetProjectID {
		commits = append(commits, commit{merge.SourceProjectID, request.HeadCommit})
	}
	if pipeline != nil && pipeline.SHA != request.HeadCommit {
		commits = append(commits, commit{pipeline.ProjectID, pipeline.SHA})
	}
	var failures []forge.Failure
	for _, commit := range commits {
		found, err := c.failuresOf(ctx, commit)
		hiddenFork := commit.project != merge.TargetProjectID &&
			(forge.Is(err, forge.NotFound) || forge.Is(err, forge.Forbidden))
		if err != nil && !hiddenFork {
			return nil, err
		}
		failures = append(failures, found...)
	}
	if len(failures) == 0 && pipeline != nil && pipeline.Status == "failed" {
		// A pipeline whose configuration is wrong fails without any job.
		failures = append(failures, forge.Failure{
			ID: fmt.Sprint(
				"pipeline-",
				pipeline.ID,
			),
			Name:    "pipeline",
			Summary: pipeline.YamlErrors,
			URL:     pipeline.WebURL,
		})
	}
	return failures, nil
}

// pipelineOf returns the request's latest pipeline if it tests head, alone or merged into the target, or else nil.
func (c *client) pipelineOf(ctx context.Context, merge *api.MergeRequest, head string) (*api.Pipeline, error) {
	pipeline := merge.HeadPipeline
	if pipeline == nil || pipeline.SHA == head {
		return pipeline, nil
	}
	if !strings.HasSuffix(pipeline.Ref, "/merge") || !strings.HasPrefix(pipeline.Ref, "refs/merge-requests/") {
		return nil, nil
	}
	tested, response, err := c.api.Commits.GetCommit(pipeline.ProjectID, pipeline.SHA, nil, api.WithContext(ctx))
	if err = orEmpty(err, tested == nil); err != nil {
		return nil, classify("read the commit that the pipeline tested", response, err)
	}
	if !slices.Contains(tested.ParentIDs, head) {
		return nil, nil
	}
	return pipeline, nil
}

// failuresOf reads a commit's statuses, which include the jobs of GitLab's own CI.
func (c *client) failuresOf(ctx context.Context, commit commit) ([]forge.Failure, error) {
	statuses, err := allPages("read the checks of commit "+commit.sha,
		func(page api.ListOptions) ([]*api.CommitStatus, *api.Response, error) {
			options := &api.GetCommitStatusesOptions{ListOptions: page}
			return c.api.Commits.GetCommitStatuses(commit.project, commit.sha, options, api.WithContext(ctx))
		})
	if err != nil {
		return nil, err
	}
	// Each pipeline on the commit has a result of its own for a job, and only the newest counts.
	slices.SortFunc(statuses, func(a, b *api.CommitStatus) int { return cmp.Compare(b.ID, a.ID) })
	seen := map[[2]string]bool{}
	var failures []forge.Failure
	for _, status := range statuses {
		job := [2]string{status.Ref, status.Name}
		if !seen[job] && status.Status == "failed" && !status.AllowFailure {
			failure, err := c.failedJob(ctx, commit.project, status)
			if err != nil {
				return nil, err
			}
			failures = append(failures, failure)
		}
		seen[job] = true
	}
	slices.Reverse(failures)
	return failures, nil
}

// failedJob describes a status. A log that has expired or is out of reach does not hide the failure.
func (c *client) failedJob(ctx context.Context, project int64, status *api.CommitStatus) (forge.Failure, error) {
	failure := forge.Failure{
		ID: fmt.Sprint("job-", status.ID), Name: status.Name, Summary: status.Description, URL: status.TargetURL,
	}
	var log bytes.Buffer
	response, err := c.get(ctx, fmt.Sprintf("projects/%d/jobs/%d/trace", project, status.ID), &log)
	err = classify("read the log of "+status.Name, response, err)
	switch {
	case err == nil:
		failure.Log = forge.LogTail(log.Bytes())
	case ctx.Err() != nil:
		return failure, ctx.Err()
	case forge.Is(err, forge.RateLimited):
		return failure, err
	case !forge.Is(err, forge.NotFound): // Another service's status has no log.
		failure.Summary = strings.TrimSpace(failure.Summary + "\nThe job's log could not be read.")
	}
	return failure, nil
}
