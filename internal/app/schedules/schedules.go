// Package schedules installs schedules, and does the work of those that this machine fires.
package schedules

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/app/history"
	"github.com/landrail/landrail/internal/app/runs"
	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/app/tasks"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/task/execute"
)

// A Service manages schedules for one request.
type Service struct {
	*state.Request
	Site       *execute.Site
	History    *history.Service
	Runs       *runs.Service
	Tasks      *tasks.Service
	Schedulers Schedulers
	// NewRequest returns the Service of a request of its own in a folder. The caller closes it.
	NewRequest func(dir string) *Service
}

// A Listing is every schedule, and whether a worker is there to fire them.
type Listing struct {
	Schedules []schedule.Status `json:"schedules"`
	Worker    bool              `json:"worker"`
}

// List lists the schedules, by id.
func (svc *Service) List(ctx context.Context) (Listing, error) {
	list := Listing{Schedules: []schedule.Status{}}
	store, err := svc.ScheduleStore(ctx)
	if err != nil {
		return list, err
	}

	all, err := store.List(ctx)
	for _, s := range all {
		ticks, err := store.Ledger(ctx, s.ID)
		if err != nil {
			return list, err
		}
		list.Schedules = append(list.Schedules, schedule.Status{Schedule: s, Ticks: ticks, Next: nextTick(s, ticks)})
	}
	if err != nil {
		return list, err
	}
	list.Worker = len(all) > 0 || store.Attended()
	byTarget := map[string][]*schedule.Status{}
	for i, s := range all {
		byTarget[s.Target()] = append(byTarget[s.Target()], &list.Schedules[i])
	}
	for _, own := range byTarget {
		served, err := svc.Schedulers.For(own[0].Schedule).Describe(ctx, own)
		if err != nil {
			return list, err
		}
		list.Worker = list.Worker && served
	}
	return list, nil
}

func nextTick(s schedule.Schedule, ticks schedule.Ledger) time.Time {
	times, err := schedule.ParseTimes(s.Cron, s.TZ)
	if err != nil { // the worker says why
		return time.Time{}
	}
	return ticks.Next(s, times)
}

// PauseSchedule stops a schedule's ticks, or lets them go on from now.
func (svc *Service) PauseSchedule(ctx context.Context, id string, paused bool) error {
	store, err := svc.ScheduleStore(ctx)
	if err != nil {
		return err
	}
	all, err := store.List(ctx)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(all, func(s schedule.Schedule) bool { return s.ID == id }); i >= 0 {
		s := all[i]
		if !paused && s.Disabled && !s.Paused {
			return fault.New(fault.WrongState, "%s is not paused: its manifest disables it", id).
				Then("enable the task, then: landrail task apply MANIFEST")
		}
		if err := svc.Schedulers.For(s).Pause(ctx, s, paused); err != nil {
			return err
		}
	}
	return store.Pause(ctx, id, paused)
}

// RemoveSchedule ends a schedule. Work that it has started goes on.
func (svc *Service) RemoveSchedule(ctx context.Context, id string) error {
	store, err := svc.ScheduleStore(ctx)
	if err != nil {
		return err
	}
	lock, err := store.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	all, err := store.List(ctx)
	if i := slices.IndexFunc(all, func(s schedule.Schedule) bool { return s.ID == id }); i >= 0 {
		err = svc.Schedulers.For(all[i]).Withdraw(ctx, all[i])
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
func (svc *Service) AddRecurringRun(ctx context.Context, r RecurringRun) (*Applied, error) {
	const help = "landrail schedule add --help"
	if r.Name == "" || len(r.Name) > 64 || r.Name[0] == '-' ||
		strings.Trim(r.Name, "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" {
		return nil, fault.New(fault.Usage,
			"a schedule's name is up to 64 lower-case letters, digits, dots, dashes and underscores, not %.80q",
			r.Name).
			Then(help)
	}
	if !slices.Contains([]schedule.Overlap{schedule.Skip, schedule.Queue, schedule.Allow}, r.Overlap) {
		return nil, fault.New(fault.Usage, "--overlap is skip, queue or allow, not %q", r.Overlap).Then(help)
	}
	if _, err := schedule.ParseTimes(r.Cron, r.TZ); err != nil {
		return nil, fault.New(fault.Usage, "%w", err).Then(help)
	}
	draft, err := svc.Runs.Propose(ctx, runRequestOf(r.Run))
	if err != nil {
		return nil, err
	}
	if r.Run.Channel != "" {
		user, err := svc.User()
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
		Dir:     proc.Resolved(svc.Dir()),
		Run:     &r.Run,
	}
	owns := func(other schedule.Schedule) bool { return other.ID == s.ID && other.Dir == s.Dir }
	applied, err := svc.install(ctx, svc.Schedulers.For(s), []schedule.Schedule{s}, owns, nil, r.DryRun)
	if err == nil {
		applied.Warnings = append(applied.Warnings, draft.Notices...)
	}
	return applied, err
}

func runRequestOf(r schedule.Run) runs.Request {
	return runs.Request{
		Goal:   r.Goal,
		Checks: r.Checks,
		Scope:  r.Scope,
		Agents: r.Agents,
		Named:  r.Named,
		Base:   r.Base,
		Effort: r.Effort,
		Pack:   r.Pack,
		Limits: runs.Limits(r.Limits),
	}
}
