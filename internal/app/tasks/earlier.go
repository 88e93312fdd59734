package tasks

import (
	"cmp"
	"context"
	"strings"

	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/execute"
)

// earlierDepth is how many runs of a workflow are searched for a task's outcomes.
const earlierDepth = 500

// Earlier looks at the workflows that have the same id and folder as s, unless they came from another file.
func (r records) Earlier(ctx context.Context, s task.State, query execute.EarlierQuery) ([]execute.Outcome, error) {
	state, err := r.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := state.Journal.Runs(ctx, journal.Filter{Index: journal.WorkflowIndex, Root: s.Terms.Dir})
	if err != nil {
		return nil, err
	}
	var found []execute.Outcome
	searched := 0
	for _, summary := range listed {
		if workflow, _, _ := strings.Cut(summary.Title, "/"); workflow != s.Terms.Workflow || summary.ID == s.ID {
			continue
		}
		if searched++; searched > earlierDepth || len(found) == query.Limit {
			break
		}
		old, err := state.LoadWorkflow(ctx, summary.ID)
		if err != nil {
			return nil, err
		}
		p := old.Task(query.Task)
		if p == nil || otherFile(old.Terms, s.Terms) ||
			p.Status != task.Failed && (query.FailedOnly || p.Status != task.Succeeded) {
			continue
		}
		outcome := execute.Outcome{Workflow: old.ID, Progress: *p}
		if p.Last.Run != "" {
			answered, err := state.Load(ctx, p.Last.Run)
			if err != nil {
				return nil, err
			}
			outcome.Answer = tellableAnswer(answered, query.Sealed)
		}
		found = append(found, outcome)
	}
	return found, nil
}

// otherFile is false if either has no source, as is so for a schedule's workflow.
func otherFile(a, b task.Terms) bool { return a.Source != "" && b.Source != "" && a.Source != b.Source }

// tellableAnswer keeps what a sealed run said out of a run that is not sealed.
func tellableAnswer(s run.State, readerSealed bool) string {
	if s.Terms.Sealed && !readerSealed {
		return ""
	}
	return cmp.Or(s.Answer, s.Summary)
}
