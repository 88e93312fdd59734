package step

import (
	"context"
	"time"

	"github.com/landrail/landrail/internal/run"
)

// wait sleeps with no slot held. It goes by the wall clock, which keeps time
// while the machine is suspended.
func (p *Performer) wait(ctx context.Context, step run.Step) (run.Event, error) {
	if err := p.Close(); err != nil {
		return nil, err
	}
	pause := max(time.Duration(step.Pause), time.Until(step.Until))
	if step.Timeout > 0 {
		pause = min(pause, time.Duration(step.Timeout))
	}
	end := time.Now().Add(pause).Round(0)
	p.deps.Activity("until " + end.Format("Mon 15:04:05"))
	for time.Until(end) > 0 {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(time.Until(end), time.Minute)):
		}
	}
	return run.Waited{}, nil
}
