package step

import (
	"context"
	"fmt"
	"time"

	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run"
)

// wait sleeps with no slot held. It goes by the wall clock, which keeps time
// while the machine is suspended.
func (p *Performer) wait(ctx context.Context, state run.State) (run.Event, error) {
	step := *state.Pending
	if err := p.Close(); err != nil {
		return nil, err
	}
	pause := max(time.Duration(step.Pause), time.Until(step.Until))
	if step.Timeout > 0 {
		pause = min(pause, time.Duration(step.Timeout))
	}
	end := time.Now().Add(pause).Round(0)
	why := ""
	if failure := state.Failure; failure != nil {
		why = fmt.Sprintf(", because %s failed (%s): %s", failure.Step.Agent, failure.Class, failure.Message)
	}
	p.deps.Activity(safetext.Line("until " + end.Format("Mon 15:04:05") + why))
	for time.Until(end) > 0 {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(time.Until(end), time.Minute)):
		}
	}
	return run.Waited{}, nil
}
