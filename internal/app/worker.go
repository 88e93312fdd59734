package app

import (
	"context"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/schedule"
)

// Work is the whole life of a worker. It returns once ctx has ended and its work
// has halted. log is told what happens, a line at a time, from any goroutine.
func (a *App) Work(ctx context.Context, log func(line string)) error {
	if a.env.Get("LANDRAIL_ROLE") != "" {
		return fault.New(fault.NotPermitted, "an agent inside a run cannot start a worker").Then("landrail inbox")
	}
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return err
	}
	if user.OnTemporal() {
		return a.workOnTemporal(ctx, log)
	}
	return a.fireSchedules(ctx, log)
}

// fireSchedules serves the schedules of this machine's journal.
func (a *App) fireSchedules(ctx context.Context, log func(line string)) error {
	store, err := a.scheduleStore(ctx)
	if err != nil {
		return err
	}
	attend := func(ctx context.Context, s schedule.Schedule, f schedule.Firing, began func(string) error) error {
		return (&firing{Firing: f, worker: a, store: store, schedule: s, began: began, log: log}).attend(ctx)
	}
	return schedule.Worker{Store: store, Attend: attend, Log: log}.Run(ctx)
}
