package schedules

import (
	"context"

	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/schedule"
	"github.com/landrail/landrail/internal/task/manifest"
)

// Schedulers decides what fires each schedule.
type Schedulers interface {
	// Choose returns the scheduler for a target that the user named or, with "", the one of their engine.
	Choose(user config.User, target string) (Scheduler, error)
	// For returns the scheduler that a schedule was given to.
	For(s schedule.Schedule) Scheduler
}

// A Scheduler fires schedules. Whichever it is, the journal lists them.
type Scheduler interface {
	// Target is its name on the command line.
	Target() string
	// Prepare refuses the schedules of a manifest that it could not fire, and marks the others as its own.
	Prepare(ctx context.Context, m *manifest.Manifest, wanted []schedule.Schedule, dryRun bool) ([]string, error)
	// Put installs a schedule, and calls list to have the journal list it before it can fire.
	Put(ctx context.Context, s schedule.Schedule, m *manifest.Manifest, list func() error) error
	// Pause stops a schedule's ticks, or lets them go on.
	Pause(ctx context.Context, s schedule.Schedule, paused bool) error
	// Withdraw ends a schedule before the journal forgets it. The caller holds the store's lock.
	Withdraw(ctx context.Context, s schedule.Schedule) error
	// Served reports whether a worker is there to fire its schedules.
	Served(ctx context.Context, dryRun bool) bool
	// Describe adds what it knows to the statuses of its schedules, and reports whether they are served.
	Describe(ctx context.Context, own []*schedule.Status) (served bool, err error)
}

// Local is the Scheduler whose schedules a worker on this machine fires straight from the journal.
type Local struct{ *Service }

// Target implements Scheduler.
func (Local) Target() string { return schedule.LocalTarget }

// Prepare rehearses each schedule's workflow.
func (l Local) Prepare(
	ctx context.Context,
	m *manifest.Manifest,
	wanted []schedule.Schedule,
	_ bool,
) ([]string, error) {
	return l.rehearse(ctx, m, wanted)
}

// Put only lists the schedule.
func (Local) Put(_ context.Context, _ schedule.Schedule, _ *manifest.Manifest, list func() error) error {
	return list()
}

// Pause does nothing, since the worker reads that from the journal.
func (Local) Pause(context.Context, schedule.Schedule, bool) error { return nil }

// Withdraw does nothing, since the worker reads that from the journal.
func (Local) Withdraw(context.Context, schedule.Schedule) error { return nil }

// Served implements Scheduler.
func (l Local) Served(context.Context, bool) bool {
	return schedule.Store{Dir: l.SchedulesDir()}.Attended()
}

// Describe adds nothing, since the journal has every tick.
func (l Local) Describe(ctx context.Context, _ []*schedule.Status) (bool, error) {
	return l.Served(ctx, false), nil
}
