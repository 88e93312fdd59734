package step

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

// A test of a deadlock hangs on the old code. So a check in a mixed run gets
// this much time, plus a multiple of what it took on the candidate.
const (
	mixedGrace  = config.Duration(time.Minute)
	mixedFactor = 5
)

// unbuiltExcerpt is how much of a log is searched for a failure to build, in bytes.
const unbuiltExcerpt = 256 << 10

// mix runs some of the checks on one side's code with the other's tests. Each
// has a share of the step's time, so that a hang ends as a result.
func (p *Performer) mix(ctx context.Context, state run.State) (run.Event, error) {
	step, start := state.Pending, time.Now()
	// No ref keeps the mixed trees, so a resumed run cannot count on them.
	if _, err := p.edits(ctx, state.Terms, state.Candidate); err != nil {
		return nil, err
	}
	state.Terms.Checks = slices.Clone(state.Terms.Checks)
	share := max(1, step.Timeout/config.Duration(len(step.Checks)))
	for _, i := range step.Checks {
		c := &state.Terms.Checks[i]
		c.Timeout = min(
			cmp.Or(c.Timeout, config.Duration(defaultCheckTimeout)),
			share,
			mixedGrace+mixedFactor*state.Checks().Results[i].Took,
		)
	}
	results, err := p.runMixedChecks(ctx, state)
	if err == nil {
		err = p.excuseFlaky(ctx, state, step.Tree, results)
	}
	if ctx.Err() != nil {
		return run.Checked{Tree: step.Tree, Took: since(start), Mixed: true, Unfinished: true}, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	for i, result := range results {
		if result.Status == check.Failed {
			if err := p.explainMixed(state, i, &results[i]); err != nil {
				return nil, err
			}
		}
	}
	return run.Checked{Tree: step.Tree, Results: results, Took: since(start), Mixed: true}, nil
}
