package team

import (
	"cmp"
	"context"
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/team/remote"
)

const (
	// scheduledWork is the name under which Stale tells of ticks that could not be adopted.
	scheduledWork = "your schedules"
	// mostAdopted bounds one command's work after a long absence, for each schedule. The newest come first.
	mostAdopted = 100
	// tickTitle joins a schedule's id and a tick's time in the title by which an adopted workflow is known again.
	tickTitle = " at "
)

// adoptTicks gives a number here to each workflow that the workers began for the person's schedules.
func (c *Client) adoptTicks(ctx context.Context) error {
	if _, err := os.Lstat(c.SchedulesDir()); err != nil {
		return nil //nolint:nilerr // nothing was ever applied
	}
	store, err := c.ScheduleStore(ctx)
	if err != nil {
		return err
	}
	all, err := store.List(ctx)
	all = slices.DeleteFunc(all, func(s schedule.Schedule) bool { return s.Target() != schedule.TeamTarget })
	if err != nil || len(all) == 0 {
		return err
	}
	lock, err := store.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	more, err := c.adopt(ctx, all)
	if err == nil && more {
		return errors.New("older ticks are yet to be read, and each command reads more")
	}
	return err
}

// adopt reads the ticks of these schedules that the journal lacks, and reports whether there are more.
func (c *Client) adopt(ctx context.Context, schedules []schedule.Schedule) (more bool, err error) {
	var runs map[string]string
	teamRemote, err := c.askRemote(ctx, func(ctx context.Context, teamRemote *remote.Remote) (err error) {
		runs, err = teamRemote.List(ctx, remote.Runs)
		return err
	})
	if err != nil {
		return false, err
	}
	known, err := c.Engine().Journal.Runs(ctx, journal.Filter{Index: journal.WorkflowIndex})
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
			TicksOf(s.Tasks.Team, runs),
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
				result.Err = c.adoptTick(ctx, teamRemote, s, defined, result.Chain)
			}
			refused = cmp.Or(refused, result.Err)
		}
	}
	return more, refused
}

func titleOfTick(s schedule.Schedule, id string) string {
	return s.ID + tickTitle + TickTime(id).Format(time.RFC3339)
}

// adoptTick records a tick's start, if that is what the person once defined, and pulls the rest.
func (c *Client) adoptTick(
	ctx context.Context,
	remote *remote.Remote,
	s schedule.Schedule,
	defined, chain *remote.Chain,
) error {
	if len(chain.Checkpoints) == 0 {
		return nil // it was deleted since the listing
	}
	first := chain.Checkpoints[0]
	events, err := Decode(task.Kinds.Decode, first.Events)
	if err != nil {
		return Blame(first, err)
	}
	d, err := FindDefinition(ctx, remote, defined, func(d Definition) bool {
		d.Terms.Team = chain.ID
		return reflect.DeepEqual(events, []task.Event{task.Started{ID: chain.ID, Terms: d.Terms}})
	})
	if err != nil {
		return Blame(first, err)
	}
	d.Terms.Team = chain.ID
	d.Terms.Source = s.Tasks.Source
	d.Terms.Dir = s.Dir
	ctx = context.WithoutCancel(ctx)
	held, err := c.Engine().StartWorkflow(ctx, titleOfTick(s, chain.ID), d.Terms)
	if err != nil {
		return err
	}
	defer held.Release() //nolint:errcheck // closing a lock file loses nothing
	if err := held.Share(ctx, first.Commit); err != nil {
		return err
	}
	return c.Workflows(nil, nil).pullChain(ctx, held.Held, chain)
}

// ledgerOf counts a team's schedule's ticks among workflows, which are in the order of their titles.
func ledgerOf(id string, workflows []journal.Summary) (l schedule.Ledger) {
	for _, w := range workflows {
		at, ours := strings.CutPrefix(w.Title, id+tickTitle)
		tick, err := time.Parse(time.RFC3339, at)
		if !ours || err != nil {
			continue
		}
		f := schedule.Firing{Tick: tick, Work: w.ID}
		l.Fired++
		switch task.Status(w.Status) {
		case task.Running, task.Waiting:
			l.Open = append(l.Open, f)
		case task.Succeeded:
			l.Last = &f
		default:
			f.Fault = fault.New(fault.Code(w.Code), "%s is %s", w.ID, w.Status).Then("landrail task status %s", w.ID)
			l.Last = &f
		}
	}
	return l
}
