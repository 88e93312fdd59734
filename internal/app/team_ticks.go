package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/team"
	"github.com/landrail/landrail/internal/team/remote"
)

// adoptTicks gives a number here to each workflow that the workers began for the person's schedules.
func (a *App) adoptTicks(ctx context.Context) error {
	if _, err := os.Lstat(a.schedulesDir()); err != nil {
		return nil //nolint:nilerr // nothing was ever applied
	}
	store, err := a.scheduleStore(ctx)
	if err != nil {
		return err
	}
	all, err := store.List(ctx)
	all = slices.DeleteFunc(all, func(s schedule.Schedule) bool { return !s.OnTeam() })
	if err != nil || len(all) == 0 {
		return err
	}
	lock, err := store.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	more, err := a.adopt(ctx, all)
	if err == nil && more {
		return errors.New("older ticks are yet to be read, and each command reads more")
	}
	return err
}

func (a *App) adopt(ctx context.Context, schedules []schedule.Schedule) (more bool, err error) {
	var runs map[string]string
	teamRemote, err := a.askRemote(ctx, func(ctx context.Context, teamRemote *remote.Remote) (err error) {
		runs, err = teamRemote.List(ctx, remote.Runs)
		return err
	})
	if err != nil {
		return false, err
	}
	known, err := a.engine.Journal.Runs(ctx, journal.Filter{Index: journal.WorkflowIndex})
	if err != nil {
		return false, err
	}
	titles := map[string]bool{}
	for _, w := range known {
		titles[w.Title] = true
	}
	var refused error
	for _, s := range schedules {
		ids := slices.DeleteFunc(
			team.TicksOf(s.Tasks.Team, runs),
			func(id string) bool { return titles[titleOfTick(s, id)] },
		)
		if len(ids) == 0 {
			continue
		}
		more = more || len(ids) > mostAdopted
		defined, err := teamRemote.Read(ctx, remote.Schedules, s.Tasks.Team)
		if err != nil {
			return false, err
		}
		results, err := teamRemote.ReadAll(ctx, remote.Runs, ids[:min(len(ids), mostAdopted)]...)
		if err != nil {
			return false, err
		}
		for _, result := range slices.Backward(results) {
			if result.Err == nil {
				result.Err = a.adoptTick(ctx, teamRemote, s, defined, result.Chain)
			}
			refused = cmp.Or(refused, result.Err)
		}
	}
	return more, refused
}

func titleOfTick(s schedule.Schedule, id string) string {
	return s.ID + tickTitle + team.TickTime(id).Format(time.RFC3339)
}

// adoptTick records a tick's start, if that is what the person once defined, and takes in the rest.
func (a *App) adoptTick(
	ctx context.Context,
	remote *remote.Remote,
	s schedule.Schedule,
	defined, chain *remote.Chain,
) error {
	if len(chain.Checkpoints) == 0 {
		return nil // it was deleted since the listing
	}
	first := chain.Checkpoints[0]
	events, err := team.Decode(task.Kinds.Decode, first.Events)
	if err != nil {
		return team.Blame(first, err)
	}
	d, err := team.FindDefinition(ctx, remote, defined, func(d team.Definition) bool {
		d.Terms.Team = chain.ID
		return reflect.DeepEqual(events, []task.Event{task.Started{ID: chain.ID, Terms: d.Terms}})
	})
	if err != nil {
		return team.Blame(first, err)
	}
	d.Terms.Team = chain.ID
	d.Terms.Source = s.Tasks.Source
	d.Terms.Dir = s.Dir
	ctx = context.WithoutCancel(ctx)
	held, err := a.engine.StartWorkflow(ctx, titleOfTick(s, chain.ID), d.Terms)
	if err != nil {
		return err
	}
	defer held.Release() //nolint:errcheck // closing a lock file loses nothing
	if err := held.Share(ctx, first.Commit); err != nil {
		return err
	}
	w, err := a.teamWorkflow(ctx, held, TaskWatcher{})
	if err != nil {
		return err
	}
	return w.receive(ctx, chain)
}
