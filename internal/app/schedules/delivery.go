package schedules

import (
	"context"
	"fmt"

	"github.com/landrail/landrail/internal/notify"
	"github.com/landrail/landrail/internal/run"
)

// deliver returns at once.
func (f *firing) deliver(ctx context.Context, channel string, r notify.Result) {
	r.Schedule = f.schedule.ID
	r.Tick = f.Tick
	r.ID = f.Work
	f.deliveries.Go(func() { f.worker.Deliver(ctx, channel, r, f.log) })
}

// Deliver sends a result to a channel. It logs and records a delivery that fails, which changes nothing else.
func (svc *Service) Deliver(ctx context.Context, channel string, r notify.Result, log func(line string)) {
	if err := svc.sendResult(ctx, channel, r); err != nil {
		log(fmt.Sprintf("%s: the result was not delivered: %v", r.Schedule, err))
		_ = svc.Note(context.WithoutCancel(ctx), "delivery", "delivery.failed", struct { // the log has it too
			Schedule string `json:"schedule"`
			ID       string `json:"id"`
			Error    string `json:"error"`
		}{Schedule: r.Schedule, ID: r.ID, Error: err.Error()})
	}
}

func (svc *Service) sendResult(ctx context.Context, name string, r notify.Result) error {
	user, err := svc.User()
	if err != nil {
		return err
	}
	channel, err := notify.Channel(user, name)
	if err != nil {
		return err
	}
	agents, err := svc.AgentSet(user, run.Terms{})
	if err != nil {
		return err
	}
	agents.Redactor.Add(svc.Env().Get(channel.WebhookEnv))
	return svc.Sender("").Deliver(ctx, channel, r, agents.Redactor)
}
