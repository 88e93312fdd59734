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

func (c client) Failures(ctx context.Context, repo forge.Repo, request forge.Request) ([]forge.Failure, error) {
	s, err := c.session(ctx, repo)
	if err != nil {
		return nil, err
	}
	statuses, err := all(fmt.Sprintf("read the statuses of %s#%d", repo, request.Number),
		func(page sdk.ListOptions) ([]*sdk.Status, *sdk.Response, error) {
			options := sdk.ListStatusesOption{ListOptions: page}
			return s.api.ListStatuses(s.owner, s.name, request.HeadCommit, options)
		})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(statuses, func(a, b *sdk.Status) int { return cmp.Compare(b.ID, a.ID) })
	var failures []forge.Failure
	seen := map[string]bool{}
	for _, status := range statuses {
		if !seen[status.Context] && (status.State == sdk.StatusFailure || status.State == sdk.StatusError) {
			failures = append(failures, forge.Failure{
				// The server numbers each commit's statuses from one.
				ID:   fmt.Sprintf("status-%s-%d", request.HeadCommit, status.ID),
				Name: status.Context, Summary: status.Description, URL: status.TargetURL,
			})
		}
		seen[status.Context] = true
	}
	s.addLogs(failures, request.HeadCommit)
	return failures, nil
}

// addLogs adds the logs of the failures that are jobs of the server's own Actions. A log is only a help, and older
// servers have no call for it, so a failure without one is still reported.
func (s *session) addLogs(failures []forge.Failure, commit string) {
	fromActions := func(failure forge.Failure) bool { return strings.Contains(failure.URL, "/actions/runs/") }
	if !slices.ContainsFunc(failures, fromActions) {
		return
	}
	runs, _, err := s.api.ListRepoActionRuns(s.owner, s.name, sdk.ListRepoActionRunsOptions{HeadSHA: commit})
	if err != nil {
		return
	}
	for _, run := range runs.WorkflowRuns {
		options := sdk.ListRepoActionJobsOptions{Status: "failure"}
		jobs, _, err := s.api.ListRepoActionRunJobs(s.owner, s.name, run.ID, options)
		if err != nil {
			continue
		}
		for _, job := range jobs.Jobs {
			at := slices.IndexFunc(failures, func(failure forge.Failure) bool {
				return fromActions(failure) && strings.HasSuffix(job.HTMLURL, failure.URL)
			})
			if at < 0 {
				continue
			}
			if log, _, err := s.api.GetRepoActionJobLogs(s.owner, s.name, job.ID); err == nil {
				failures[at].Log = forge.LogTail(log)
			}
		}
	}
}
