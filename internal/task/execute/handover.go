package execute

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/shell"
)

// A Handover is what one execution leaves for the prompt tasks that it triggered. Its text is redacted and bounded.
type Handover struct {
	ExitCode *int   `json:"exit_code"` // nil if landrail ended the command
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	// Verify is what the task's verify printed, if it failed.
	Verify string `json:"verify,omitempty"`
	// Matches has, by each child's id, the text around what met its condition, if Stdout is cut.
	Matches map[string]string `json:"matches,omitempty"`
}

// Records keep what a prompt task must know, beyond the life of one process.
type Records interface {
	// KeepHandover stores what an execution leaves, until its workflow is over.
	KeepHandover(ctx context.Context, workflow, execution string, h Handover) error
	// Handover reads that again.
	Handover(ctx context.Context, workflow, execution string) (Handover, error)
	// Earlier returns how a task ended in the other runs of the same workflow, newest first.
	Earlier(ctx context.Context, s task.State, query EarlierQuery) ([]Outcome, error)
}

// An EarlierQuery chooses outcomes of one task.
type EarlierQuery struct {
	Task       string
	Limit      int
	FailedOnly bool
	// Sealed says that the reader is a sealed run, which may be told the answers of other sealed runs.
	Sealed bool
}

// An Outcome is how a task ended in an earlier workflow.
type Outcome struct {
	Workflow string
	Progress task.Progress
	// Answer is a prompt task's, or "" if it has none that may be told.
	Answer string
}

// handOver keeps the output of an execution that has triggered a prompt task. It does so before the outcome is
// recorded, so a crash cannot separate the two.
func (x *Execution) handOver(ctx context.Context, fired []string) {
	r := x.runner
	isReader := func(t manifest.Task) bool { return t.Shell == nil && t.Enabled && slices.Contains(fired, t.ID) }
	if x.Result == nil || r.options.Records == nil || !slices.ContainsFunc(r.workflow.Tasks, isReader) {
		return
	}
	limit := cmp.Or(x.task.Output.PreviewBytes, defaultPreview)
	stdout, stderr := x.Result.Excerpts(limit, r.clean)
	h := Handover{ExitCode: x.Result.ExitCode, Stdout: stdout, Stderr: stderr}
	if x.Verify != nil && !x.Verify.Passed {
		stdout, stderr = x.Verify.Excerpts(limit, r.clean)
		h.Verify = r.clean(stdout + stderr)
	}
	h.Matches = map[string]string{}
	cleaned := sync.OnceValue(func() string { return r.clean(x.Result.Stdout) })
	for _, child := range r.workflow.Tasks {
		if isReader(child) && child.Trigger.Condition != "" &&
			x.Result.StdoutBytes > int64(min(limit, shell.MaxExcerpt)) {
			h.Matches[child.ID] = around(cleaned(), r.clean(child.Trigger.Matched(x.Result.Stdout)))
		}
	}
	r.handovers[x.ExecutionID] = h
	if storageBan(x.task) != "" {
		return
	}
	if err := r.options.Records.KeepHandover(context.WithoutCancel(ctx), x.ID, x.ExecutionID, h); err != nil {
		x.warn("its output could not be kept, so its prompt tasks cannot have it after a resume: " + err.Error())
	}
}

// around returns the part of text that surrounds the first occurrence of match, or "" if there is none.
func around(text, match string) string {
	const reach = 512
	at := strings.Index(text, match)
	if match == "" || at < 0 {
		return ""
	}
	return strings.ToValidUTF8(text[max(0, at-reach):min(len(text), at+reach)], "")
}

// storageBan names the setting that keeps a task's output out of its workflow's folder, or is "".
func storageBan(t manifest.Task) string {
	switch {
	case t.Contract.Audit == "none":
		return "contract.audit: none"
	case t.Output.Offload == "never":
		return "output.offload: never"
	}
	return ""
}

// handoverOf finds what a parent left, or says why there is nothing.
func (r *Runner) handoverOf(ctx context.Context, s task.State, parent manifest.Task) (Handover, error) {
	p := s.Task(parent.ID)
	switch {
	case p == nil:
		return Handover{}, errors.New("this task was started alone; `landrail task run` runs the two together")
	case p.Reason != "":
		return Handover{}, errors.New("it was cut short, and " + p.Reason)
	}
	if h, found := r.handovers[p.Last.Execution]; found {
		return h, nil
	}
	if ban := storageBan(parent); ban != "" {
		return Handover{}, errors.New("it ran before the workflow was resumed, and `" + ban + "` forbids keeping it")
	}
	return r.options.Records.Handover(ctx, s.ID, p.Last.Execution)
}

// clean makes text fit for a prompt. Removing control characters can join the halves of a secret, so it redacts last.
func (r *Runner) clean(text string) string {
	return r.known.String(r.redactor.String(safetext.Text(strings.ToValidUTF8(text, "\uFFFD"))))
}
