package app

import (
	"context"

	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// IsQuestion reports whether an id of the inbox is a question's and not a run's.
func IsQuestion(id string) bool { return id != "" && (id[0] < '0' || id[0] > '9') }

// Answer answers a question that waits, in whichever process.
func (a *App) Answer(ctx context.Context, id, choice string) (journal.Question, error) {
	engine, err := a.state(ctx)
	if err != nil {
		return journal.Question{}, err
	}
	return engine.Answer(ctx, id, choice)
}

func (a *App) waitingQuestions(ctx context.Context) ([]inbox.Item, error) {
	engine, err := a.state(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := engine.Journal.Runs(ctx, journal.Filter{Statuses: []string{string(run.StatusRunning)}})
	if err != nil {
		return nil, err
	}
	var items []inbox.Item
	for _, run := range runs {
		questions, err := engine.Waiting(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		for _, q := range questions {
			items = append(items, inbox.Item{
				ID:         q.ID,
				Kind:       inbox.Kind(q.Kind),
				Run:        run.ID,
				Repository: run.Root,
				Title:      report.DescribeQuestion(q),
				Message:    q.Detail,
				Choices:    q.Choices,
				Next:       q.Command(),
				Since:      q.Asked,
			})
		}
	}
	return items, nil
}

// withQuestions adds to a run's report the questions that wait.
func (a *App) withQuestions(ctx context.Context, report *report.Report) (_ *report.Report, err error) {
	if report.State != run.StatusRunning {
		return report, nil
	}
	report.Questions, err = a.engine.Waiting(ctx, report.ID)
	if err != nil {
		return nil, err
	}
	if len(report.Questions) > 0 {
		report.Next = report.Questions[0].Command()
	}
	return report, nil
}
