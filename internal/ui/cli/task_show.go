package cli

import (
	"fmt"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/execute"
)

func (s *session) printEnded(id string, x *execute.Execution) {
	for _, warning := range x.Warnings {
		s.stderr.line("%s %s", s.stderr.paint(ansi.Yellow, "warning:"), warning)
	}
	mark, detail := s.stderr.paint(ansi.Green, "✓"), ""
	if !x.OK {
		mark = s.stderr.paint(ansi.Red, "✗ "+string(x.Code))
	}
	if x.Result != nil {
		detail = fmt.Sprint(time.Duration(x.Result.DurationMS) * time.Millisecond)
	}
	if x.Evidence != "" {
		detail += ", signed as " + x.ExecutionID
	}
	s.stderr.line("%s %s %s %s", id, x.Source.Task, mark, detail)
}

// printTasks ends a command that worked on a workflow. Only the tasks write to stdout.
func (s *session) printTasks(r *tasks.WorkflowReport, err error) error {
	if err != nil {
		return err
	}
	s.exit = r.Exit()
	if x := r.Tasks[0].Execution; s.json && r.Mode == task.Exec && x != nil {
		x.OK, x.Error = r.OK, r.Error
		if x.DryRun {
			return s.printJSON(x.Rehearsal())
		}
		return s.printTaskResult(x, r.ID)
	}
	switch {
	case s.json:
		return s.printTaskResult(r, r.ID)
	case r.DryRun:
		for _, row := range r.Tasks {
			printPlanned(s.stdout, row)
		}
	case r.Mode == task.Run:
		printTaskRows(s.stderr, r)
	}
	if !r.OK {
		s.printFault(r.Error)
	}
	return nil
}

// printTaskResult fails even on a closed pipe, since the result holds the only copy of the tasks' output.
func (s *session) printTaskResult(result any, id string) error {
	err := s.printJSON(result)
	if err == nil {
		return nil
	}
	s.json = false // stdout is broken, so the fault goes to stderr
	return fault.New(fault.TaskFailed, "the result could not be written: %s", err.Error()).
		Then("landrail task status %s", id)
}

// showTasks ends a command that only looks at a workflow, or stops it.
func (s *session) showTasks(r *tasks.WorkflowReport, err error) error {
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(r)
	}
	printTaskRows(s.stdout, r)
	if !r.OK {
		s.stdout.quote(r.Message)
		s.stdout.line("next: %s", r.Next)
	}
	return nil
}

func printTaskRows(out *screen, r *tasks.WorkflowReport) {
	out.line("%s %s: %s", r.ID, r.Workflow, r.State)
	var rows [][]string
	for _, row := range r.Tasks {
		why := row.Reason
		if why == "" && row.Error != nil {
			why = string(row.Error.Code)
		}
		rows = append(rows, []string{"", row.Source.Task, string(row.Status), row.ExecutionID, why})
	}
	out.table(rows)
	if r.Waits != nil {
		out.field("waits", "%s", r.Waits.Message)
	}
}

func printPlanned(out *screen, row tasks.TaskRow) {
	out.line("%s: %s %s", row.Source.Task, row.Status, row.Reason)
	if row.Parent != "" {
		out.field("after", "%s", row.Parent)
	}
	x := row.Execution
	if x == nil {
		return
	}
	for _, warning := range x.Warnings {
		out.field("warning", "%s", warning)
	}
	if x.Hash == "" {
		return
	}
	if x.Command != nil {
		out.field("runs", "%s with %d arguments, in %s", x.Command.Program, x.Command.ArgsCount, x.Command.Cwd)
	} else {
		out.field("runs", "a prompt, on your agents")
	}
	out.field("sandbox", "%s; files: %s; network: %s", x.Sandbox.Backend, x.Sandbox.Files, x.Sandbox.Network)
	if x.Approval.Policy != "" {
		out.field("approval", "%s", x.Approval.Policy)
	}
	out.field("hash", "%s", x.Hash)
}
