package landing

import (
	"context"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/landqueue"
)

// landingTries is how often a queue merges and checks one run, if a person keeps moving the branch meanwhile.
const landingTries = 3

// A queuePerformer does the steps of a landing queue.
type queuePerformer struct {
	svc     *Service
	options QueueOptions
	notices []string
}

// Allow implements engine.Performer. Each run's own rules decide whether it lands.
func (*queuePerformer) Allow(landqueue.State, landqueue.Step) error { return nil }

// Perform implements engine.Performer.
func (p *queuePerformer) Perform(
	ctx context.Context,
	queue landqueue.State,
	_ func(landqueue.Event) error,
) (landqueue.Event, error) {
	ids := queue.Pending.Runs
	if len(ids) > 1 {
		if event, err := p.together(ctx, ids); event != nil || err != nil {
			return event, err
		}
	}
	return p.alone(ctx, ids[0])
}

func (p *queuePerformer) together(ctx context.Context, ids []string) (landqueue.Event, error) {
	turn, err := p.svc.takeTurn(ctx, ids[0], p.options.Progress)
	if err != nil {
		return nil, err
	}
	defer turn.Close()
	b := &batch{svc: p.svc, options: p.options}
	event, err := b.gather(ctx, ids)
	if _, landed := event.(landqueue.Landed); landed {
		notices, _ := skippedHooks(ctx, b.last().Checkout(false), queueRequest, b.last().State()) // only advice
		p.note(notices)
	}
	return event, err
}

func (p *queuePerformer) alone(ctx context.Context, id string) (landqueue.Event, error) {
	request := queueRequest
	request.Interactive = p.options.Interactive
	narrate(p.options.Progress, "run %s is next", id)
	for try := 1; ; try++ {
		result, err := p.svc.Land(ctx, id, request, p.options.Progress)
		if err == nil && result.State == run.StatusLanded {
			p.note(result.Notices)
			return landqueue.Landed{Runs: []string{id}}, nil
		}
		if err == nil {
			err = result.Fault()
		}
		switch why := fault.From(err); {
		case ctx.Err() != nil, why.Code == fault.Interrupted:
			return nil, context.Canceled
		case why.Code != fault.BaseMoved || try == landingTries:
			return landqueue.SteppedAside{Run: id, Why: why}, nil
		}
	}
}

// note keeps each notice once, since most hold for every run.
func (p *queuePerformer) note(notices []string) {
	for _, notice := range notices {
		if !slices.Contains(p.notices, notice) {
			p.notices = append(p.notices, notice)
		}
	}
}
