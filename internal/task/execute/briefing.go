package execute

import (
	"context"
	"fmt"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/manifest"
	"github.com/landrail/landrail/internal/task/shell"
)

// The bounds on the history in a briefing: outcomes for each task, and bytes for each answer.
const (
	maxEarlier    = 20
	earlierAnswer = 2 << 10
)

// brief works out what a prompt task is told beside its prompt: how its parent ended, and the history that its
// context asks for. It fails if the task exists to look at output that cannot be had.
func (x *Execution) brief(ctx context.Context, s task.State) error {
	r := x.runner
	if x.task.Shell != nil || r.options.Records == nil {
		return nil
	}
	var text strings.Builder
	recalled := []manifest.Task{x.task}
	if trigger := x.task.Trigger; trigger != nil {
		parent, err := r.manifest.Task(r.workflow.ID, trigger.Parent)
		if err != nil {
			return err
		}
		if err := x.describeParent(ctx, &text, s, parent); err != nil {
			return err
		}
		recalled = []manifest.Task{parent, x.task}
	}
	if retrieval := x.task.Context.Retrieval; retrieval == "recent" || retrieval == "hybrid" {
		if retrieval == "hybrid" {
			x.warn("context.retrieval hybrid is taken as recent: older history is not searched")
		}
		for _, t := range recalled {
			if err := x.describeEarlier(ctx, &text, s, t); err != nil {
				return err
			}
		}
	}
	x.briefing = r.clean(text.String())
	return nil
}

func (x *Execution) describeParent(
	ctx context.Context,
	text *strings.Builder,
	s task.State,
	parent manifest.Task,
) error {
	trigger := x.task.Trigger
	fmt.Fprintf(text, "== The parent task %s (%s)\n", parent.ID, parent.Name)
	if parent.Shell != nil {
		fmt.Fprintf(text, "program: %s\n", parent.Shell.Program)
	}
	if p := s.Task(parent.ID); p != nil {
		fmt.Fprintf(text, "outcome: %s\nattempts: %d\n", describeEnd(*p), p.Attempts)
		if !p.Last.Launched && p.Reason == "" {
			text.WriteString("It was refused before it started, so it has no exit status and no output.\n")
			return nil
		}
	}
	if trigger.Condition != "" {
		fmt.Fprintf(text, "condition on its stdout: %s\n", trigger.Condition)
	}
	h, err := x.runner.handoverOf(ctx, s, parent)
	switch {
	case err == nil:
		describeHandover(text, h)
		if match := h.Matches[x.task.ID]; match != "" {
			quote(text, "stdout around what met the condition", match)
		}
		return nil
	case s.Terms.Mode == task.Exec: // the person asked for this task, whatever its trigger
		x.warn(fmt.Sprintf("it runs without the output of %s: %v", parent.ID, err))
		text.WriteString("It was not run, because the person started this task alone. " +
			"So the trigger did not fire, and there is no exit status and no output.\n")
		return nil
	case trigger.On == "success" && trigger.Condition == "": // the task merely comes next
		x.warn(fmt.Sprintf("it runs without the output of %s: %v", parent.ID, err))
		text.WriteString("Its exit status and output are not available.\n")
		return nil
	}
	source := "MANIFEST"
	if s.Terms.Source != "" {
		source = shellescape.Quote(s.Terms.Source)
	}
	return fault.New(fault.TaskFailed,
		"no agent was asked, because task %s needs the output of %s, which is not available: %v",
		x.task.ID, parent.ID, err).
		Then("landrail task exec %s %s --workflow %s asks the agent without it", source, x.task.ID, s.Terms.Workflow)
}

func describeHandover(text *strings.Builder, h Handover) {
	if h.ExitCode != nil {
		fmt.Fprintf(text, "exit status: %d\n", *h.ExitCode)
	} else {
		text.WriteString("exit status: none, because it was ended\n")
	}
	quote(text, "stdout", h.Stdout)
	quote(text, "stderr", h.Stderr)
	if h.Verify != "" {
		quote(text, "output of its failed verify", h.Verify)
	}
}

// describeEarlier lists the earlier outcomes of t that its contract.audit wants on record.
func (x *Execution) describeEarlier(ctx context.Context, text *strings.Builder, s task.State, t manifest.Task) error {
	query := EarlierQuery{
		Task:       t.ID,
		Limit:      min(x.task.Context.Limit, x.task.Budgets.MaxContextItems, maxEarlier),
		FailedOnly: t.Contract.Audit == "on-failure",
		Sealed:     x.planned.Sealed,
	}
	what := "outcomes"
	if query.FailedOnly {
		what = "failures"
	}
	fmt.Fprintf(text, "\n== Earlier %s of the task %s, newest first\n", what, t.ID)
	if t.Contract.Audit == "none" {
		text.WriteString("They are withheld, because the task has contract.audit: none.\n")
		return nil
	}
	outcomes, err := x.runner.options.Records.Earlier(ctx, s, query)
	if len(outcomes) == 0 {
		text.WriteString("None were found.\n")
	}
	for _, o := range outcomes {
		fmt.Fprintf(text, "- %s: %s\n", o.Workflow, describeEnd(o.Progress))
		if o.Answer != "" {
			quote(text, "answer", shell.Excerpt(x.runner.clean(o.Answer), earlierAnswer))
		}
	}
	return err
}

func describeEnd(p task.Progress) string {
	end := string(p.Status)
	if !p.Last.At.IsZero() {
		end += " at " + p.Last.At.UTC().Format(time.RFC3339)
	}
	if why := p.Last.Fault; why != nil {
		end += fmt.Sprintf(" (%s: %s)", why.Code, strings.Join(strings.Fields(why.Message), " "))
	}
	return end
}

// quote marks each line of a program's text, so that none can pass for a line of the briefing's own.
func quote(text *strings.Builder, label, output string) {
	if output == "" {
		fmt.Fprintf(text, "%s: empty\n", label)
		return
	}
	fmt.Fprintf(text, "%s:\n", label)
	for line := range strings.Lines(output) {
		fmt.Fprintf(text, "| %s\n", strings.TrimSuffix(line, "\n"))
	}
}
