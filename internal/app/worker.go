package app

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/team"
)

// Work is the whole life of a worker. It fires this machine's schedules, and serves the user's team if they
// have one. It returns once ctx has ended and its work has halted. Any goroutine may call log, with one line.
func (a *App) Work(ctx context.Context, log func(line string)) error {
	if a.request.Env().Get("LANDRAIL_ROLE") != "" {
		return fault.New(fault.NotPermitted, "an agent inside a run cannot start a worker").Then("landrail inbox")
	}
	user, err := a.request.User()
	if err != nil {
		return err
	}
	if _, err := a.request.OpenEngine(ctx); err != nil {
		return err
	}
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error { return a.Schedules.Fire(ctx, log) })
	if user.OnTemporal() {
		worker := team.Worker{
			Client:    a.team,
			Performer: a.Runs.WorkerPerformer,
			Site:      func(dir string) *execute.Site { return wire(a.request.In(dir)).Site },
			Unready:   a.Setup.UnreadyAgents,
			Deliver:   a.Schedules.Deliver,
			Log:       log,
		}
		both.Go(func() error { return worker.Serve(ctx) })
	}
	return both.Wait()
}
