package history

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

// List returns the newest runs of this repository, or of all of them when all
// is set or the working folder is in none.
func (svc *Service) List(ctx context.Context, all bool, limit int) ([]journal.Summary, error) {
	state, err := svc.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	filter := journal.Filter{Limit: limit}
	if !all {
		filter.Root, err = svc.projectRoot(ctx)
		if err != nil {
			return nil, err
		}
	}
	return state.List(ctx, filter)
}

// searchWords keeps a search well within SQLite's limit on an expression's depth.
const searchWords = 200

// A Query chooses a page of runs.
type Query struct {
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
	// Root, unless it is empty, keeps to the repository at that path.
	Root string
	// Statuses, unless it is empty, keeps to the runs that were last recorded in one of these states.
	Statuses []string
}

// Search lists runs across repositories: pinned ones first, then the newest.
func (svc *Service) Search(ctx context.Context, query Query) ([]journal.Summary, error) {
	if len(strings.Fields(query.Search)) > searchWords {
		return nil, fault.New(fault.InvalidInput, "a search has at most %d words", searchWords).
			Then("landrail list WORD")
	}
	state, err := svc.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	filter := journal.Filter{Limit: query.Limit, Page: &journal.Page{Search: query.Search, Archived: query.Archived}}
	filter.Root, filter.Statuses = query.Root, query.Statuses
	if query.Before != "" {
		last, err := svc.Load(ctx, query.Before)
		if err != nil {
			return nil, err
		}
		filter.Page.Before = last.Run
	}
	if query.Here {
		filter.Root, err = svc.projectRoot(ctx)
		if err != nil {
			return nil, err
		}
	}
	svc.Refresh(ctx)
	runs, err := state.List(ctx, filter)
	svc.addAssurance(ctx, runs)
	return runs, err
}

// Title is a run's name, or else the start of its goal.
func (svc *Service) Title(ctx context.Context, id string) (string, error) {
	id, err := svc.RunID(ctx, id)
	if err != nil {
		return "", err
	}
	runs, err := svc.Engine().Journal.Runs(ctx, journal.Filter{ID: id, Limit: 1})
	if len(runs) == 0 {
		return "", cmp.Or[error](
			err,
			fault.New(fault.RunNotFound, "there is no run %q", id).Then("landrail list --all"),
		)
	}
	return runs[0].Title, nil
}

// projectRoot is the working folder's repository, or a plain folder that has had a run, or else "".
func (svc *Service) projectRoot(ctx context.Context) (string, error) {
	root, plainFolder, _ := svc.Root() // in no repository, every run is meant
	if !plainFolder {
		return root, nil
	}
	runs, err := svc.Engine().Journal.Runs(ctx, journal.Filter{Root: root, Limit: 1})
	if len(runs) == 0 {
		return "", err
	}
	return root, nil
}

// Changed reports whether anything was recorded after the mark since, by any
// process, and returns the mark to pass next time. It reads one row. The death
// of a run's process records nothing, and neither does an agent's output.
func (svc *Service) Changed(ctx context.Context, since int64) (mark int64, changed bool, err error) {
	state, err := svc.OpenEngine(ctx)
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
func (svc *Service) AtWork(ctx context.Context) ([]journal.Summary, error) {
	engine, err := svc.OpenEngine(ctx)
	if err != nil {
		return nil, err
	}
	svc.Refresh(ctx)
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
