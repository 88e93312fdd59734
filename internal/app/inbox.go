package app

import (
	"context"

	"github.com/landrail/landrail/internal/app/inbox"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
)

// recentFailures is how many failed runs are searched for those that no one watched.
const recentFailures = 50

// Inbox lists what waits for a person, across repositories, riskiest first.
func (a *App) Inbox(ctx context.Context) ([]inbox.Item, error) {
	items := []inbox.Item{}
	for _, waiting := range []func(context.Context) ([]inbox.Item, error){
		a.waitingRuns, a.waitingWorkflows, a.waitingApprovals, a.waitingQuestions, a.waitingMail, a.waitingFacts,
	} {
		more, err := waiting(ctx)
		if err != nil {
			return nil, err
		}
		items = append(items, more...)
	}
	inbox.Rank(items)
	return items, nil
}

func (a *App) waitingRuns(ctx context.Context) ([]inbox.Item, error) {
	engine, err := a.state(ctx)
	if err != nil {
		return nil, err
	}
	a.catchUpAll(ctx)
	runs, err := engine.List(
		ctx,
		journal.Filter{
			Statuses: []string{string(run.StatusWaiting), string(run.StatusReady), string(run.StatusAccepted)},
		},
	)
	if err != nil {
		return nil, err
	}
	failed, err := engine.List(ctx, journal.Filter{Statuses: []string{string(run.StatusFailed)}, Limit: recentFailures})
	if err != nil {
		return nil, err
	}
	items := []inbox.Item{}
	for _, summary := range append(runs, failed...) {
		if summary.Kind != string(run.KindChange) && summary.Status == string(run.StatusReady) {
			continue
		}
		state, err := engine.Load(ctx, summary.ID)
		if err != nil {
			return nil, err
		}
		if state.Status == run.StatusFailed && (!state.Unattended || summary.Archived) { // the person has seen it
			continue
		}
		items = append(items, a.raceItem(ctx, state, inbox.OfRun(summary, state)))
	}
	return inbox.OneEachRace(items), nil
}
