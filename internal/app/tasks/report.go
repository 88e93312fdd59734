package tasks

import (
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/execute"
)

// A WorkflowReport is a workflow as scripts see it. It has agentcli's fields for `run`.
type WorkflowReport struct {
	// OK is false if the workflow failed, stopped or waits.
	OK bool `json:"ok"`
	*fault.Error
	// Schema is `landrail.workflow/v1`.
	Schema string `json:"schema"`
	// ID is the workflow's id on this machine, such as `t3`. A dry run has none.
	ID string `json:"id,omitempty"`
	// State is where the workflow stands.
	State task.Status `json:"state"`
	// Choices are the answers that `landrail decide` takes for this workflow now.
	Choices []string `json:"choices,omitempty"`
	// DryRun is true if nothing was started.
	DryRun bool `json:"dry_run"`
	// Mode is the command that started the workflow.
	Mode task.Mode `json:"mode"`
	// Workflow is the workflow's id in the manifest.
	Workflow string `json:"workflow_id"`
	// Digest is the digest of the manifest.
	Digest string `json:"manifest_digest"`
	// Roots are the tasks that the workflow starts with.
	Roots []string `json:"root_task_ids"`
	// Selected are those tasks and all that they can trigger.
	Selected []string `json:"selected_task_ids"`
	// Summary is the count of tasks by outcome.
	Summary TaskCounts `json:"summary"`
	// Warnings are problems that did not stop the workflow.
	Warnings []string `json:"warnings"`
	// Tasks are the selected tasks.
	Tasks []TaskRow `json:"tasks"`
	// Team is present if a team's workers run the tasks.
	Team *report.Team `json:"team,omitempty"`
	// Waits is what a team's workflow waits for.
	Waits *report.Wait `json:"waits,omitempty"`
}

// TaskCounts has under Planned every task that has not ended.
type TaskCounts struct {
	// Total is the number of selected tasks.
	Total int `json:"total"`
	// Planned is the number of tasks that have not ended.
	Planned int `json:"planned"`
	// Succeeded is the number of tasks that succeeded.
	Succeeded int `json:"succeeded"`
	// Failed is the number of tasks that failed.
	Failed int `json:"failed"`
	// Skipped is the number of tasks that were skipped.
	Skipped int `json:"skipped"`
}

// A TaskRow is one task of a workflow.
type TaskRow struct {
	// Source is the task's place in the manifest.
	Source execute.TaskSource `json:"source"`
	// Root is true if the workflow starts with this task.
	Root bool `json:"selected_as_root"`
	// Parent is the task that triggers this one.
	Parent string `json:"parent,omitempty"`
	// Status is where the task stands.
	Status task.Status `json:"status"`
	// Reason is why the task has that status, such as why it was skipped.
	Reason string `json:"reason,omitempty"`
	// Attempts is the number of times that the task was tried.
	Attempts int `json:"attempts"`
	// ExecutionID is the id of the last attempt, for `landrail verify --execution`.
	ExecutionID string `json:"execution_id,omitempty"`
	// Run is the number of the run that a prompt task started.
	Run string `json:"run,omitempty"`
	// Error is the reason why the last attempt failed.
	Error *fault.Error `json:"error,omitempty"`
	// Execution is the last attempt in full. Only the command that made it prints this, since no output is stored.
	Execution *execute.Execution `json:"execution,omitempty"`
}

// Exit is the process's exit status. When tasks failed, it is that of the first.
func (r *WorkflowReport) Exit() int {
	switch {
	case r.OK:
		return 0
	case r.State == task.Waiting:
		return fault.ExitWaiting
	}
	return r.Code.Exit()
}

func workflowReport(s task.State, executions map[string]*execute.Execution) *WorkflowReport {
	r := &WorkflowReport{
		OK:       s.Fault == nil,
		Error:    s.Fault,
		Schema:   "landrail.workflow/v1",
		ID:       s.ID,
		State:    s.Status,
		Choices:  s.Choices(),
		Mode:     s.Terms.Mode,
		Workflow: s.Terms.Workflow,
		Digest:   s.Terms.Digest,
		Warnings: []string{},
	}
	for _, p := range s.Tasks {
		row := TaskRow{
			Source:      execute.TaskSource{Workflow: s.Terms.Workflow, Task: p.ID},
			Root:        p.Parent == "",
			Parent:      p.Parent,
			Status:      p.Status,
			Reason:      p.Reason,
			Attempts:    p.Attempts,
			ExecutionID: p.Last.Execution,
			Run:         p.Last.Run,
			Error:       p.Last.Fault,
			Execution:   executions[p.ID],
		}
		r.Tasks, r.Selected = append(r.Tasks, row), append(r.Selected, p.ID)
		if row.Root {
			r.Roots = append(r.Roots, p.ID)
		}
		if row.Execution != nil {
			r.warn(p.ID, row.Execution.Warnings)
		}
		r.Summary.Total++
		switch p.Status {
		case task.Succeeded:
			r.Summary.Succeeded++
		case task.Failed:
			r.Summary.Failed++
		case task.Skipped:
			r.Summary.Skipped++
		default:
			r.Summary.Planned++
		}
	}
	return r
}

func (r *WorkflowReport) warn(taskID string, warnings []string) {
	for _, warning := range warnings {
		r.Warnings = append(r.Warnings, taskID+": "+warning)
	}
}
