package tasks

import (
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/execute"
)

// A WorkflowReport is a workflow as scripts see it. It has agentcli's fields for `run`.
type WorkflowReport struct {
	OK bool `json:"ok"`
	*fault.Error
	Schema   string      `json:"schema"`
	ID       string      `json:"id,omitempty"`
	State    task.Status `json:"state"`
	Choices  []string    `json:"choices,omitempty"`
	DryRun   bool        `json:"dry_run"`
	Mode     task.Mode   `json:"mode"`
	Workflow string      `json:"workflow_id"`
	Digest   string      `json:"manifest_digest"`
	Roots    []string    `json:"root_task_ids"`
	Selected []string    `json:"selected_task_ids"`
	Summary  TaskCounts  `json:"summary"`
	Warnings []string    `json:"warnings"`
	Tasks    []TaskRow   `json:"tasks"`
	// Team and Waits are as in a run's report.
	Team  *report.Team `json:"team,omitempty"`
	Waits *report.Wait `json:"waits,omitempty"`
}

// TaskCounts has under Planned every task that has not ended.
type TaskCounts struct {
	Total     int `json:"total"`
	Planned   int `json:"planned"`
	Succeeded int `json:"succeeded"`
	Failed    int `json:"failed"`
	Skipped   int `json:"skipped"`
}

// A TaskRow is one task of a workflow.
type TaskRow struct {
	Source      execute.TaskSource `json:"source"`
	Root        bool               `json:"selected_as_root"`
	Parent      string             `json:"parent,omitempty"`
	Status      task.Status        `json:"status"`
	Reason      string             `json:"reason,omitempty"`
	Attempts    int                `json:"attempts"`
	ExecutionID string             `json:"execution_id,omitempty"`
	Run         string             `json:"run,omitempty"`
	Error       *fault.Error       `json:"error,omitempty"`
	// Execution is known only to the process that made it, since no output is stored.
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
