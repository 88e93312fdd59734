package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/team"
	"github.com/landrail/landrail/internal/team/remote"
)

// catchUpWorkflows adopts the ticks of the person's schedules, and takes in the
// checkpoints of every workflow that is away. It never fails: Stale tells what it could not do.
func (a *App) catchUpWorkflows(ctx context.Context) {
	if _, err := os.Lstat(a.teamDir()); err != nil || a.looks == nil {
		return
	}
	if time.Since(a.looks[scheduledWork].at) >= freshFor {
		err := a.adoptTicks(ctx)
		a.looks[scheduledWork] = syncAttempt{at: time.Now(), err: err}
	}
	running, _ := a.engine.Journal.Runs(
		ctx,
		journal.Filter{Index: journal.WorkflowIndex, Statuses: []string{string(task.Running)}},
	) // the caller's own read reports an error
	var ids, chains []string
	for _, w := range slices.Backward(running) {
		// A holder follows the workflow, and takes them in itself.
		if s, err := a.engine.LoadWorkflow(
			ctx,
			w.ID,
		); err == nil && s.Terms.Team != "" && s.Status == task.Running && time.Since(a.looks[w.ID].at) >= freshFor &&
			!a.engine.Held(w.ID) {
			ids, chains = append(ids, w.ID), append(chains, s.Terms.Team)
		}
	}
	if len(ids) == 0 {
		return
	}
	tips := make([]int, len(ids))
	for i, id := range ids {
		marks, _ := a.engine.Marks(ctx, id) // takeInWorkflow reads them again
		tips[i] = len(marks)
	}
	_, results, err := a.readChainsOf(ctx, chains)
	for i, id := range ids {
		failure := err
		if failure == nil {
			failure = results[i].Err
			if failure == nil {
				failure = a.takeInWorkflow(ctx, id, tips[i], results[i].Chain)
			}
		}
		a.looks[id] = syncAttempt{at: time.Now(), err: failure}
	}
}

// takeInWorkflow takes in a chain that was read when the workflow had so many marks.
func (a *App) takeInWorkflow(ctx context.Context, id string, marked int, chain *remote.Chain) error {
	held, err := a.engine.ClaimWorkflow(ctx, id)
	if fault.Is(err, fault.RunBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer held.Release() //nolint:errcheck // closing a lock file loses nothing
	if now, err := a.engine.Marks(ctx, id); err != nil || len(now) != marked {
		return err // another process was quicker, and its chain may be the newer
	}
	w, err := a.teamWorkflow(ctx, held, TaskWatcher{})
	if err != nil {
		return err
	}
	return w.receive(ctx, chain)
}

// receive takes in what the workers have done since the last look.
func (w *teamWorkflow) receive(ctx context.Context, chain *remote.Chain) error {
	wasAway := w.Delegated()
	err := w.Receive(ctx, chain, func(ended *task.Ended, report team.Report) error {
		x := &Execution{
			OK:          ended.Fault == nil,
			Error:       ended.Fault,
			ExecutionID: ended.Execution,
			Source:      TaskSource{Workflow: w.State().Terms.Workflow, Task: ended.Task},
			Evidence:    ended.Evidence,
			Warnings:    report.Warnings,
		}
		w.heard[ended.Task] = x
		return cmp.Or(
			w.app.keepEvidence(ended.Execution, report.Evidence),
			w.settle(ctx, chain, ended, report.Approval),
		)
	}, w.watch)
	if wasAway && w.State().Status == task.Waiting {
		w.app.announce(ctx, w.State().ID)
	}
	return err
}

func (w *teamWorkflow) watch(state task.State, event task.Event) {
	if ended, _ := event.(task.Ended); w.watcher.Event != nil {
		w.watcher.Event(state, event, w.heard[ended.Task])
	}
}

// keepEvidence stores a worker's envelope for `verify`, and never in the place of another.
func (a *App) keepEvidence(execution string, envelope []byte) error {
	if len(envelope) == 0 {
		return nil
	}
	path, err := a.executionEvidence(execution)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return privatefs.WriteFile(path, envelope)
}
