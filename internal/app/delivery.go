package app

import (
	"context"
	"fmt"

	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/task"
	"github.com/landrail/landrail/internal/task/manifest"
)

func announces(d manifest.Delivery) bool { return d.Mode == "announce" || d.Mode == "announce-always" }

// delivers reports whether a task's outcome is announced. A prompt's answer is what it is run for.
func delivers(t manifest.Task, succeeded bool) bool {
	return announces(t.Delivery) && (!succeeded || t.Shell == nil || t.Delivery.Mode == "announce-always")
}

func taskResult(x *Execution, p task.Progress) notify.Result {
	r := notify.Result{
		OK:       x.OK,
		Task:     p.ID,
		To:       x.task.Delivery.To,
		State:    string(p.Status),
		Error:    x.Error,
		Attempts: p.Attempts,
	}
	if out := x.Result; out != nil {
		r.ExitCode, r.Truncated = out.ExitCode, out.Truncated
		if !x.proposal.Terms.Sealed {
			r.Stdout, r.Stderr = out.Stdout, out.Stderr
		}
	}
	return r
}

// environmentSecrets are the secrets among all of the user's variables.
func (a *App) environmentSecrets() []string { return redact.Environment(a.env) }

// deliver returns at once.
func (f *firing) deliver(ctx context.Context, channel string, r notify.Result) {
	r.Schedule = f.schedule.ID
	r.Tick = f.Tick
	r.ID = f.Work
	f.deliveries.Go(func() { f.worker.deliver(ctx, channel, r, f.log) })
}

// deliver logs and records a delivery that fails, which changes nothing else.
func (a *App) deliver(ctx context.Context, channel string, r notify.Result, log func(line string)) {
	if err := a.sendResult(ctx, channel, r); err != nil {
		log(fmt.Sprintf("%s: the result was not delivered: %v", r.Schedule, err))
		_ = note(context.WithoutCancel(ctx), a, "delivery", "delivery.failed", struct { // the log has it too
			Schedule string `json:"schedule"`
			ID       string `json:"id"`
			Error    string `json:"error"`
		}{Schedule: r.Schedule, ID: r.ID, Error: err.Error()})
	}
}

func (a *App) sendResult(ctx context.Context, name string, r notify.Result) error {
	user, err := config.LoadUser(a.paths)
	if err != nil {
		return err
	}
	channel, err := notify.Channel(user, name)
	if err != nil {
		return err
	}
	agentSet, err := a.agentSet(user, run.Terms{})
	if err != nil {
		return err
	}
	agentSet.redactor.Add(a.env.Get(channel.WebhookEnv))
	return a.sender("").Deliver(ctx, channel, r, agentSet.redactor)
}
