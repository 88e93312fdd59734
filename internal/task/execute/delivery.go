package execute

import (
	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/manifest"
)

// Announces reports whether a task's results go to a channel at all.
func Announces(d manifest.Delivery) bool { return d.Mode == "announce" || d.Mode == "announce-always" }

// Delivers reports whether a task's outcome is announced. A prompt's answer is what it is run for.
func Delivers(t manifest.Task, succeeded bool) bool {
	return Announces(t.Delivery) && (!succeeded || t.Shell == nil || t.Delivery.Mode == "announce-always")
}

// DeliveryOf is what a task's channel is told of its last attempt.
func DeliveryOf(x *Execution, p task.Progress) notify.Result {
	r := notify.Result{
		OK:       x.OK,
		Task:     p.ID,
		To:       x.task.Delivery.To,
		State:    string(p.Status),
		Error:    x.Error,
		Attempts: p.Attempts,
	}
	if out := x.Result; out != nil {
		r.ExitCode, r.Truncated = out.ExitCode, out.Truncated
		if !x.planned.Sealed {
			r.Stdout, r.Stderr = out.Stdout, out.Stderr
		}
	}
	return r
}

// ScheduledTerms are those of the workflow that a tick of s starts.
func ScheduledTerms(m *manifest.Manifest, s schedule.Schedule) (task.Terms, error) {
	terms := task.Terms{Mode: task.Run, Digest: m.Digest, Dir: s.Dir, Workflow: s.Tasks.Workflow}
	workflow, err := m.Workflow(terms.Workflow)
	if err == nil {
		terms.Nodes, err = task.Tree(workflow, s.Tasks.Root, false)
	}
	return terms, err
}
