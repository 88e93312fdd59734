package step

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// overLimit names the command whose sandbox passed a limit, in its log and in the error.
func (p *Performer) overLimit(c config.Check, err error, log io.Writer) error {
	passed := fault.From(err)
	fmt.Fprintf(log, "\n[landrail: %s]\n", passed.Message)
	label := p.deps.Redactor.String(check.Label(c.Run, c.Dir))
	return fault.New(fault.ResourceLimit, "`%s` did not finish: %s", label, passed.Message).ThenAs(passed)
}

// expectingLimits is for code that is meant to be wrong: a mutant, or the base under the change's
// tests. There a check that passes a limit is cut short like one that hangs, and the run goes on.
func expectingLimits(runCheck checkFunc) checkFunc {
	return func(
		ctx context.Context,
		access run.Access,
		spec sandbox.Spec,
		c config.Check,
		runner checkRunner,
		log io.Writer,
	) (check.Result, error) {
		result, err := runCheck(ctx, access, spec, c, runner, log)
		if fault.Is(err, fault.ResourceLimit) {
			result.Status, result.OverLimit, err = check.TimedOut, true, nil
		}
		return result, err
	}
}

// resumableAfterLimit adds the way on to the error of a step that passed a limit.
func resumableAfterLimit(state run.State, err error) error {
	if passed, is := errors.AsType[*fault.Error](err); is && passed.Code == fault.ResourceLimit {
		return state.OverLimit(passed.Message + "; " + passed.Next)
	}
	return err
}
