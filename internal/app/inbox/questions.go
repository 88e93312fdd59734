package inbox

import (
	"cmp"
	"context"
	"strings"

	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/report"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// questionSource has the questions that a call of a running run waits on, in whichever process.
type questionSource struct{ request *state.Request }

func (questionSource) Owns(id string) bool { return strings.HasPrefix(id, "q") }

func (s questionSource) Items(ctx context.Context) (items []Item, err error) {
	opened := s.request.Engine()
	running, err := opened.Journal.Runs(ctx, journal.Filter{Statuses: []string{string(run.StatusRunning)}})
	if err != nil {
		return nil, err
	}
	for _, summary := range running {
		questions, err := opened.Waiting(ctx, summary.ID)
		if err != nil {
			return nil, err
		}
		for _, q := range questions {
			items = append(items, Item{
				ID:         q.ID,
				Kind:       Kind(q.Kind),
				Run:        summary.ID,
				Repository: summary.Root,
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

func (s questionSource) Decide(ctx context.Context, id string, d Decision) (Outcome, error) {
	if err := cmp.Or(d.refuseSignoff(), d.refuseLimits(id, "the limits of a run at work cannot change")); err != nil {
		return Outcome{}, err
	}
	opened, err := s.request.OpenEngine(ctx)
	if err != nil {
		return Outcome{}, err
	}
	answered, err := opened.Answer(ctx, id, d.Choice)
	return Outcome{Question: &answered}, err
}
