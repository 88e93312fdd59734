package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/store/journal"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
)

// The places for schedules: this machine's journal, and the team's Temporal.
const (
	LocalTarget = "local"
	TeamTarget  = "temporal"
)

// Applied is what a command did to the schedules, or in a dry run would do.
type Applied struct {
	Target   string           `json:"target"`
	DryRun   bool             `json:"dry_run"`
	Actions  []ScheduleChange `json:"actions"`
	Warnings []string         `json:"warnings"`
	// Worker says whether one is there to fire them.
	Worker bool `json:"worker"`
}

// A ScheduleChange is one schedule's part of Applied.
type ScheduleChange struct {
	Action schedule.Action `json:"action"`
	schedule.Schedule
	Next time.Time `json:"next_tick,omitzero"`

	was *schedule.Schedule // nil for a new one
}

// Apply installs the schedules of a manifest that was loaded from source, and
// removes those that an earlier state of it had. A refusal changes nothing. With no target, the user's engine decides.
func (a *App) Apply(ctx context.Context, m *manifest.Manifest, source, target string, dryRun bool) (*Applied, error) {
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return nil, err
	}
	if target == TeamTarget && !user.OnTemporal() {
		return nil, fault.New(fault.InvalidConfig, "the target %s needs `engine: temporal` in your config.yaml", target).
			Then("add it, or drop --target")
	}
	if err := a.refuseStoredSecrets(m); err != nil {
		return nil, err
	}
	source = a.manifestRef(source)
	if filepath.IsAbs(source) {
		source = filepath.Join(proc.Resolved(filepath.Dir(source)), filepath.Base(source))
	}
	wanted, err := a.schedulesOf(m, source)
	if err != nil {
		return nil, err
	}
	var warnings []string
	onTeam := user.OnTemporal() && target != LocalTarget
	if onTeam {
		err = a.giveToTeam(ctx, m, wanted, dryRun)
	} else {
		warnings, err = a.rehearse(ctx, m, wanted)
	}
	if err != nil {
		return nil, err
	}
	// A manifest from stdin is known only by its folder and its workflows.
	owns := func(s schedule.Schedule) bool {
		named := func(w manifest.Workflow) bool { return w.ID == s.Tasks.Workflow }
		return s.Tasks != nil && s.Tasks.Source == source &&
			(source != "" || s.Dir == proc.Resolved(a.dir) && slices.ContainsFunc(m.Workflows, named))
	}
	applied, err := a.install(ctx, wanted, owns, m, dryRun)
	if err == nil {
		applied.Warnings = append(applied.Warnings, warnings...)
	}
	if err == nil && onTeam {
		applied.Target, applied.Worker = TeamTarget, !dryRun && a.teamHasWorker(ctx)
	}
	return applied, err
}

// refuseStoredSecrets is for every target that keeps a manifest.
func (a *App) refuseStoredSecrets(m *manifest.Manifest) error {
	for _, w := range m.Workflows {
		for _, t := range w.Tasks {
			if inline := inlineValue(t); inline != "" {
				return fault.New(fault.InvalidInput, "task %s/%s has %s inline, which may be a secret and would be stored", w.ID, t.ID, inline).
					Then("move it to a script or a file, or to an identity that reads a variable, a file or the vault")
			}
		}
	}
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return err
	}
	agentSet, err := a.agentSet(user, run.Terms{})
	if err != nil {
		return err
	}
	agentSet.secrets.Add(a.manifestSecrets(m)...)
	return refuseSecretsIn(m, agentSet.secrets)
}

func inlineValue(t manifest.Task) string {
	switch {
	case t.Shell != nil && len(t.Shell.Env) > 0:
		return "shell.env"
	case t.Shell != nil && t.Shell.Stdin != nil:
		return "shell.stdin"
	case t.Identity != nil:
		return identity.LiteralSecret(*t.Identity)
	}
	return ""
}

// schedulesOf has one schedule for each root task.
func (a *App) schedulesOf(m *manifest.Manifest, source string) (all []schedule.Schedule, err error) {
	for _, w := range m.Workflows {
		for _, t := range w.Tasks {
			if t.Schedule == nil {
				continue
			}
			s := schedule.Schedule{
				ID:       w.ID + "/" + t.ID,
				Cron:     t.Schedule.Cron,
				TZ:       cmp.Or(t.Schedule.TZ, "UTC"),
				Dir:      proc.Resolved(a.dir),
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

// scheduledTerms are those of the workflow that a tick of s starts.
func scheduledTerms(m *manifest.Manifest, s schedule.Schedule) (task.Terms, error) {
	terms := task.Terms{Mode: task.Run, Digest: m.Digest, Dir: s.Dir, Workflow: s.Tasks.Workflow}
	workflow, err := m.Workflow(terms.Workflow)
	if err == nil {
		terms.Nodes, err = task.Tree(workflow, s.Tasks.Root, false)
	}
	return terms, err
}

// rehearse refuses a root task that could not run now. For a later one it only
// warns, since its parent may make what it lacks.
func (a *App) rehearse(
	ctx context.Context,
	m *manifest.Manifest,
	wanted []schedule.Schedule,
) (warnings []string, err error) {
	for _, s := range wanted {
		terms, err := scheduledTerms(m, s)
		if err != nil {
			return nil, err
		}
		runner, err := a.taskRunner(m, terms, TaskWatcher{}, true)
		if err != nil {
			return nil, err
		}
		report := runner.dryRun(ctx)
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
			if delivery := row.Execution.task.Delivery; announces(delivery) {
				if _, err := notify.Channel(runner.user, delivery.Channel); err != nil {
					return nil, err
				}
			}
		}
	}
	return warnings, nil
}

// install makes wanted the schedules among those that owns picks. m is their manifest, or nil.
func (a *App) install(
	ctx context.Context,
	wanted []schedule.Schedule,
	owns func(schedule.Schedule) bool,
	m *manifest.Manifest,
	dryRun bool,
) (*Applied, error) {
	applied := &Applied{Target: LocalTarget, DryRun: dryRun, Warnings: []string{}}
	if dryRun {
		installed, err := a.peekSchedules(ctx)
		if err != nil {
			return nil, err
		}
		applied.Worker = schedule.Store{Dir: a.schedulesDir()}.Attended()
		applied.Actions, err = changesTo(installed, wanted, owns)
		return applied, err
	}
	store, err := a.scheduleStore(ctx)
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
	applied.Worker = store.Attended()
	applied.Actions, err = changesTo(installed, wanted, owns)
	if err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx)
	// The sweep comes first, so that a tick which is just starting still finds the copy that is being replaced.
	if err := a.sweepManifests(ctx, store); err != nil {
		return nil, err
	}
	if m != nil {
		if err := store.Keep(m.Digest, m.Canonical); err != nil {
			return nil, err
		}
	}
	for _, change := range applied.Actions {
		if err := a.changeSchedule(ctx, store, change, m); err != nil {
			return nil, err
		}
	}
	return applied, nil
}

// changeSchedule never leaves in Temporal a schedule that the journal does not list, wherever it fails.
func (a *App) changeSchedule(ctx context.Context, store schedule.Store, c ScheduleChange, m *manifest.Manifest) error {
	if c.was != nil && c.was.OnTeam() &&
		(c.Action == schedule.Removed || !c.OnTeam() || c.Tasks.Team != c.was.Tasks.Team) {
		if err := a.withdraw(ctx, *c.was); err != nil {
			return err
		}
	}
	switch {
	case c.Action == schedule.Removed:
		return store.Remove(ctx, c.ID)
	case !c.OnTeam():
		return store.Put(ctx, c.Schedule)
	}
	return a.publish(ctx, c.Schedule, m, func() error { return store.Put(ctx, c.Schedule) })
}

// peekSchedules lists the schedules without touching a file.
func (a *App) peekSchedules(ctx context.Context) ([]schedule.Schedule, error) {
	if _, err := os.Lstat(a.schedulesDir()); errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	j, err := journal.Peek(ctx, a.paths.State)
	if err != nil {
		return nil, err
	}
	defer j.Close()
	return schedule.Store{Journal: j}.List(ctx)
}

func changesTo(
	installed, wanted []schedule.Schedule,
	owns func(schedule.Schedule) bool,
) (changes []ScheduleChange, err error) {
	now := time.Now()
	for _, s := range wanted {
		var old *schedule.Schedule
		if i := slices.IndexFunc(installed, func(other schedule.Schedule) bool { return other.ID == s.ID }); i >= 0 {
			old = new(installed[i])
			if !owns(*old) {
				return nil, fault.New(fault.WrongState, "there is already a schedule %s, from %s", s.ID, originOf(*old)).
					Then("give this one another id, or: landrail schedule remove %s", s.ID)
			}
			installed = slices.Delete(installed, i, i+1)
		}
		change := ScheduleChange{was: old}
		change.Schedule, change.Action = s.Over(old, now)
		change.Next = nextTick(change.Schedule, schedule.Ledger{Through: now})
		changes = append(changes, change)
	}
	for _, s := range installed {
		if owns(s) {
			changes = append(changes, ScheduleChange{Action: schedule.Removed, Schedule: s, was: &s})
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
func (a *App) sweepManifests(ctx context.Context, store schedule.Store) error {
	unfinished, err := a.engine.ListWorkflows(
		ctx,
		journal.Filter{Statuses: []string{string(task.Running), string(task.Waiting), string(task.Stopped)}},
	)
	if err != nil {
		return err
	}
	var inUse []string
	for _, w := range unfinished {
		s, err := a.engine.LoadWorkflow(ctx, w.ID)
		if err != nil {
			return err
		}
		inUse = append(inUse, store.ManifestPath(s.Terms.Digest))
	}
	return store.Sweep(ctx, inUse)
}
