package schedules

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/manifest"
)

// Applied is what a command did to the schedules, or in a dry run would do.
type Applied struct {
	Target   string   `json:"target"`
	DryRun   bool     `json:"dry_run"`
	Actions  []Change `json:"actions"`
	Warnings []string `json:"warnings"`
	// Worker says whether one is there to fire them.
	Worker bool `json:"worker"`
}

// A Change is one schedule's part of Applied.
type Change struct {
	Action schedule.Action `json:"action"`
	schedule.Schedule
	Next time.Time `json:"next_tick,omitzero"`

	was *schedule.Schedule // nil for a new one
}

// Apply installs the schedules of a manifest that was loaded from source, and removes those that an
// earlier state of it had. A refusal changes nothing. With no target, the user's engine decides.
func (svc *Service) Apply(
	ctx context.Context,
	m *manifest.Manifest,
	source, target string,
	dryRun bool,
) (*Applied, error) {
	user, err := svc.User()
	if err != nil {
		return nil, err
	}
	scheduler, err := svc.Schedulers.Choose(user, target)
	if err != nil {
		return nil, err
	}
	if err := svc.Site.RefuseStoredSecrets(m); err != nil {
		return nil, err
	}
	source = svc.Tasks.ManifestRef(source)
	if filepath.IsAbs(source) {
		source = filepath.Join(proc.Resolved(filepath.Dir(source)), filepath.Base(source))
	}
	wanted, err := svc.schedulesOf(m, source)
	if err != nil {
		return nil, err
	}
	warnings, err := scheduler.Prepare(ctx, m, wanted, dryRun)
	if err != nil {
		return nil, err
	}
	// A manifest from stdin is known only by its folder and its workflows.
	owns := func(s schedule.Schedule) bool {
		named := func(w manifest.Workflow) bool { return w.ID == s.Tasks.Workflow }
		return s.Tasks != nil && s.Tasks.Source == source &&
			(source != "" || s.Dir == proc.Resolved(svc.Dir()) && slices.ContainsFunc(m.Workflows, named))
	}
	applied, err := svc.install(ctx, scheduler, wanted, owns, m, dryRun)
	if err == nil {
		applied.Warnings = append(applied.Warnings, warnings...)
	}

	return applied, err
}

// schedulesOf has one schedule for each root task.
func (svc *Service) schedulesOf(m *manifest.Manifest, source string) (all []schedule.Schedule, err error) {
	for _, w := range m.Workflows {
		for _, t := range w.Tasks {
			if t.Schedule == nil {
				continue
			}
			s := schedule.Schedule{
				ID:       w.ID + "/" + t.ID,
				Cron:     t.Schedule.Cron,
				TZ:       cmp.Or(t.Schedule.TZ, "UTC"),
				Dir:      proc.Resolved(svc.Dir()),
				Overlap:  cmp.Or(schedule.Overlap(t.Reliability.OverlapPolicy), schedule.Skip),
				Backlog:  cmp.Or(t.Budgets.MaxQueuedDispatches, schedule.DefaultBacklog),
				Once:     t.DeleteAfterRun,
				Disabled: !t.Enabled || t.Approval.Policy == "auto-reject",
				Tasks:    &schedule.Tasks{Source: source, Digest: m.Digest, Workflow: w.ID, Root: t.ID},
			}
			if _, err := schedule.ParseTimes(s.Cron, s.TZ); err != nil {
				return nil, fault.New(fault.InvalidInput, "task %s: %w", s.ID, err).
					Then("correct its schedule, and apply again")
			}
			all = append(all, s)
		}
	}
	return all, nil
}

// rehearse refuses a root task that could not run now. For a later one it only
// warns, since its parent may make what it lacks.
func (svc *Service) rehearse(
	ctx context.Context,
	m *manifest.Manifest,
	wanted []schedule.Schedule,
) (warnings []string, err error) {
	user, err := svc.User()
	if err != nil {
		return nil, err
	}
	for _, s := range wanted {
		terms, err := execute.ScheduledTerms(m, s)
		if err != nil {
			return nil, err
		}
		report, err := svc.Tasks.RehearseTick(ctx, m, terms)
		if err != nil {
			return nil, err
		}

		warnings = append(warnings, report.Warnings...)
		for _, row := range report.Tasks {
			switch {
			case row.Execution == nil || s.Disabled:
				continue
			case row.Error != nil && row.Root:
				return nil, row.Error
			case row.Error != nil:
				warnings = append(warnings, row.Source.Task+" could not run now: "+row.Error.Message)
			}
			if delivery := row.Execution.Task().Delivery; execute.Announces(delivery) {
				if _, err := notify.Channel(user, delivery.Channel); err != nil {
					return nil, err
				}
			}
		}
	}
	return warnings, nil
}

// install makes wanted the schedules among those that owns picks. m is their manifest, or nil.
func (svc *Service) install(
	ctx context.Context,
	scheduler Scheduler,
	wanted []schedule.Schedule,
	owns func(schedule.Schedule) bool,
	m *manifest.Manifest,
	dryRun bool,
) (*Applied, error) {
	applied := &Applied{Target: scheduler.Target(), DryRun: dryRun, Warnings: []string{}}
	if dryRun {
		installed, err := svc.PeekSchedules(ctx)
		if err != nil {
			return nil, err
		}
		applied.Worker = scheduler.Served(ctx, true)
		applied.Actions, err = changesTo(installed, wanted, owns)
		return applied, err
	}
	store, err := svc.ScheduleStore(ctx)
	if err != nil {
		return nil, err
	}
	lock, err := store.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	installed, err := store.List(ctx)
	if err != nil {
		return nil, err
	}

	applied.Actions, err = changesTo(installed, wanted, owns)
	if err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx)
	// The sweep comes first, so that a tick which is just starting still finds the copy that is being replaced.
	if err := svc.sweepManifests(ctx, store); err != nil {
		return nil, err
	}
	if m != nil {
		if err := store.Keep(m.Digest, m.Canonical); err != nil {
			return nil, err
		}
	}
	for _, change := range applied.Actions {
		if err := svc.changeSchedule(ctx, store, change, m); err != nil {
			return nil, err
		}
	}
	applied.Worker = scheduler.Served(ctx, false)
	return applied, nil
}

// changeSchedule never leaves with a scheduler a schedule that the journal does not list, wherever it fails.
func (svc *Service) changeSchedule(ctx context.Context, store schedule.Store, c Change, m *manifest.Manifest) error {
	if c.was != nil && (c.Action == schedule.Removed || c.SchedulerID() != c.was.SchedulerID()) {
		if err := svc.Schedulers.For(*c.was).Withdraw(ctx, *c.was); err != nil {
			return err
		}
	}
	if c.Action == schedule.Removed {
		return store.Remove(ctx, c.ID)
	}
	return svc.Schedulers.For(c.Schedule).Put(ctx, c.Schedule, m, func() error { return store.Put(ctx, c.Schedule) })
}

func changesTo(
	installed, wanted []schedule.Schedule,
	owns func(schedule.Schedule) bool,
) (changes []Change, err error) {
	now := time.Now()
	for _, s := range wanted {
		var old *schedule.Schedule
		if i := slices.IndexFunc(installed, func(other schedule.Schedule) bool { return other.ID == s.ID }); i >= 0 {
			old = new(installed[i])
			if !owns(*old) {
				return nil, fault.New(fault.WrongState,
					"there is already a schedule %s, from %s", s.ID, originOf(*old)).
					Then("give this one another id, or: landrail schedule remove %s", s.ID)
			}
			installed = slices.Delete(installed, i, i+1)
		}
		change := Change{was: old}
		change.Schedule, change.Action = s.Over(old, now)
		change.Next = nextTick(change.Schedule, schedule.Ledger{Through: now})
		changes = append(changes, change)
	}
	for _, s := range installed {
		if owns(s) {
			changes = append(changes, Change{Action: schedule.Removed, Schedule: s, was: &s})
		}
	}
	return changes, nil
}

func originOf(s schedule.Schedule) string {
	if s.Tasks != nil && s.Tasks.Source != "" {
		return s.Tasks.Source
	}
	return s.Dir
}

// sweepManifests keeps the copies that an unfinished workflow would go on with.
func (svc *Service) sweepManifests(ctx context.Context, store schedule.Store) error {
	unfinished, err := svc.Engine().ListWorkflows(
		ctx,
		journal.Filter{Statuses: []string{string(task.Running), string(task.Waiting), string(task.Stopped)}},
	)
	if err != nil {
		return err
	}
	var inUse []string
	for _, w := range unfinished {
		s, err := svc.Engine().LoadWorkflow(ctx, w.ID)
		if err != nil {
			return err
		}
		inUse = append(inUse, store.ManifestPath(s.Terms.Digest))
	}
	return store.Sweep(ctx, inUse)
}
