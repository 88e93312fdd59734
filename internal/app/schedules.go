package app

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/team/temporal"
)

func (a *App) schedulesDir() string { return filepath.Join(a.paths.State, "schedules") }

func (a *App) scheduleStore(ctx context.Context) (schedule.Store, error) {
	state, err := a.state(ctx)
	if err != nil {
		return schedule.Store{}, err
	}
	return schedule.Store{Journal: state.Journal, Dir: a.schedulesDir()}, nil
}

// A ScheduleList is every schedule, and whether a worker is there to fire them.
type ScheduleList struct {
	Schedules []ScheduleStatus `json:"schedules"`
	Worker    bool             `json:"worker"`
}

// A ScheduleStatus is a schedule with what has become of its ticks.
type ScheduleStatus struct {
	schedule.Schedule
	Ticks schedule.Ledger `json:"ticks"`
	// Next is in the past if a tick was missed, and absent if the schedule does not tick.
	Next time.Time `json:"next_tick,omitzero"`
	// Problem says why Temporal cannot be relied on to fire a team's schedule.
	Problem string `json:"problem,omitempty"`
}

// Schedules lists the schedules, by id.
func (a *App) Schedules(ctx context.Context) (ScheduleList, error) {
	list := ScheduleList{Schedules: []ScheduleStatus{}}
	store, err := a.scheduleStore(ctx)
	if err != nil {
		return list, err
	}
	list.Worker = store.Attended()
	all, err := store.List(ctx)
	for _, s := range all {
		ticks, err := store.Ledger(ctx, s.ID)
		if err != nil {
			return list, err
		}
		list.Schedules = append(list.Schedules, ScheduleStatus{Schedule: s, Ticks: ticks, Next: nextTick(s, ticks)})
	}
	if err != nil || !slices.ContainsFunc(all, schedule.Schedule.OnTeam) {
		return list, err
	}
	served, err := a.withTeamSchedules(ctx, list.Schedules)
	list.Worker = served &&
		(list.Worker || !slices.ContainsFunc(all, func(s schedule.Schedule) bool { return !s.OnTeam() }))
	return list, err
}

func nextTick(s schedule.Schedule, ticks schedule.Ledger) time.Time {
	times, err := schedule.ParseTimes(s.Cron, s.TZ)
	if err != nil { // the worker says why
		return time.Time{}
	}
	return ticks.Next(s, times)
}

// PauseSchedule stops a schedule's ticks, or lets them go on from now.
func (a *App) PauseSchedule(ctx context.Context, id string, paused bool) error {
	store, err := a.scheduleStore(ctx)
	if err != nil {
		return err
	}
	all, err := store.List(ctx)
	if err != nil {
		return err
	}
	if !paused &&
		slices.ContainsFunc(all, func(s schedule.Schedule) bool { return s.ID == id && s.Disabled && !s.Paused }) {
		return fault.New(fault.WrongState, "%s is not paused: its manifest disables it", id).
			Then("enable the task, then: landrail task apply MANIFEST")
	}
	if i := slices.IndexFunc(
		all,
		func(s schedule.Schedule) bool { return s.ID == id && s.OnTeam() && !s.Disabled },
	); i >= 0 {
		if err := a.withTemporal(
			ctx,
			func(client *temporal.Client) error { return client.PauseSchedule(ctx, all[i].Tasks.Team, paused) },
		); err != nil {
			return err
		}
	}
	return store.Pause(ctx, id, paused)
}

// RemoveSchedule ends a schedule. Work that it has started goes on.
func (a *App) RemoveSchedule(ctx context.Context, id string) error {
	store, err := a.scheduleStore(ctx)
	if err != nil {
		return err
	}
	lock, err := store.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	all, err := store.List(ctx)
	if i := slices.IndexFunc(all, func(s schedule.Schedule) bool { return s.ID == id && s.OnTeam() }); i >= 0 {
		err = a.withdraw(ctx, all[i])
	}
	if err != nil {
		return err
	}
	return store.Remove(ctx, id)
}

// A RecurringRun asks for a coding run at each tick.
type RecurringRun struct {
	Name, Cron, TZ string
	Overlap        schedule.Overlap
	Run            schedule.Run
	DryRun         bool
}

// AddRecurringRun installs or updates a schedule of runs in this repository. It refuses what a run would refuse now.
func (a *App) AddRecurringRun(ctx context.Context, r RecurringRun) (*Applied, error) {
	const help = "landrail schedule add --help"
	if r.Name == "" || len(r.Name) > 64 || r.Name[0] == '-' ||
		strings.Trim(r.Name, "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" {
		return nil, fault.New(fault.Usage, "a schedule's name is up to 64 lower-case letters, digits, dots, dashes and underscores, not %.80q", r.Name).
			Then(help)
	}
	if !slices.Contains([]schedule.Overlap{schedule.Skip, schedule.Queue, schedule.Allow}, r.Overlap) {
		return nil, fault.New(fault.Usage, "--overlap is skip, queue or allow, not %q", r.Overlap).Then(help)
	}
	if _, err := schedule.ParseTimes(r.Cron, r.TZ); err != nil {
		return nil, fault.New(fault.Usage, "%w", err).Then(help)
	}
	proposal, err := a.Propose(ctx, runRequestOf(r.Run))
	if err != nil {
		return nil, err
	}
	if r.Run.Channel != "" {
		user, err := config.LoadUser(a.paths)
		if err != nil {
			return nil, err
		}
		if _, err := notify.Channel(user, r.Run.Channel); err != nil {
			return nil, err
		}
	}
	s := schedule.Schedule{
		ID:      r.Name,
		Cron:    r.Cron,
		TZ:      r.TZ,
		Overlap: r.Overlap,
		Backlog: schedule.DefaultBacklog,
		Dir:     proc.Resolved(a.dir),
		Run:     &r.Run,
	}
	owns := func(other schedule.Schedule) bool { return other.ID == s.ID && other.Dir == s.Dir }
	applied, err := a.install(ctx, []schedule.Schedule{s}, owns, nil, r.DryRun)
	if err == nil {
		applied.Warnings = append(applied.Warnings, proposal.Notices...)
	}
	return applied, err
}

func runRequestOf(r schedule.Run) RunRequest {
	return RunRequest{
		Goal: r.Goal, Checks: r.Checks, Scope: r.Scope, Agents: r.Agents, Named: r.Named,
		Base: r.Base, Effort: r.Effort, Pack: r.Pack, Limits: Limits(r.Limits),
	}
}
