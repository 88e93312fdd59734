package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
)

// searchWords keeps a search well within SQLite's limit on an expression's depth.
const searchWords = 200

// A HistoryQuery chooses a page of runs.
type HistoryQuery struct {
	// Search holds words that must all match, as in journal.Page.
	Search string
	// Archived lists the archived runs in place of the others.
	Archived bool
	// Limit of 0 means all.
	Limit int
	// Before is the id of the last run of the page above.
	Before string
	// Here keeps to the working folder's repository, if it is in one.
	Here bool
}

// History lists runs across repositories: pinned ones first, then the newest.
func (a *App) History(ctx context.Context, query HistoryQuery) ([]journal.Summary, error) {
	if len(strings.Fields(query.Search)) > searchWords {
		return nil, fault.New(fault.InvalidInput, "a search has at most %d words", searchWords).
			Then("landrail list WORD")
	}
	state, err := a.state(ctx)
	if err != nil {
		return nil, err
	}
	filter := journal.Filter{Limit: query.Limit, Page: &journal.Page{Search: query.Search, Archived: query.Archived}}
	if query.Before != "" {
		last, err := a.load(ctx, query.Before)
		if err != nil {
			return nil, err
		}
		filter.Page.Before = last.Run
	}
	if query.Here {
		filter.Root, err = a.projectRoot(ctx)
		if err != nil {
			return nil, err
		}
	}
	a.catchUpAll(ctx)
	return state.List(ctx, filter)
}

// Title is a run's name, or else the start of its goal.
func (a *App) Title(ctx context.Context, id string) (string, error) {
	id, err := a.runID(ctx, id)
	if err != nil {
		return "", err
	}
	runs, err := a.engine.Journal.Runs(ctx, journal.Filter{ID: id, Limit: 1})
	if len(runs) == 0 {
		return "", cmp.Or[error](
			err,
			fault.New(fault.RunNotFound, "there is no run %q", id).Then("landrail list --all"),
		)
	}
	return runs[0].Title, nil
}

// projectRoot is the working folder's repository, or a plain folder that has had a run, or else "".
func (a *App) projectRoot(ctx context.Context) (string, error) {
	root, plainFolder, _ := a.root() // in no repository, every run is meant
	if !plainFolder {
		return root, nil
	}
	runs, err := a.engine.Journal.Runs(ctx, journal.Filter{Root: root, Limit: 1})
	if len(runs) == 0 {
		return "", err
	}
	return root, nil
}

// Changed reports whether anything was recorded after the mark since, by any
// process, and returns the mark to pass next time. It reads one row. The death
// of a run's process records nothing, and neither does an agent's output.
func (a *App) Changed(ctx context.Context, since int64) (mark int64, changed bool, err error) {
	state, err := a.state(ctx)
	if err != nil {
		return since, false, err
	}
	head, err := state.Journal.Head(ctx)
	if err != nil {
		return since, false, err
	}
	return head.Seq, head.Seq != since, nil
}

// AtWork lists the runs and then the workflows that are running or queued, across repositories.
func (a *App) AtWork(ctx context.Context) ([]journal.Summary, error) {
	engine, err := a.state(ctx)
	if err != nil {
		return nil, err
	}
	a.catchUpAll(ctx)
	runs, err := engine.List(
		ctx,
		journal.Filter{Statuses: []string{string(run.StatusRunning), string(run.StatusQueued)}},
	)
	if err != nil {
		return nil, err
	}
	workflows, err := engine.ListWorkflows(ctx, journal.Filter{Statuses: []string{string(task.Running)}})
	// One whose process has died is listed as stopped.
	return slices.DeleteFunc(
		append(runs, workflows...),
		func(s journal.Summary) bool { return !run.Status(s.Status).AtWork() },
	), err
}
