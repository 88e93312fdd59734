package step

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/sandbox"
)

// A selection says which of the terms' checks run.
type selection func(index int, c config.Check) bool

// checkStep runs the checks on the base or on the candidate.
func (p *Performer) checkStep(
	ctx context.Context,
	state run.State,
	use toolchain.Use,
	applies selection,
) (run.Event, error) {
	step, start := state.Pending, time.Now()
	limited, cancel := awake.WithTimeout(ctx, time.Duration(step.Timeout))
	defer cancel()
	results, err := p.runChecks(limited, state, step.Tree, use, applies)
	if limited.Err() != nil {
		return run.Checked{Tree: step.Tree, Took: since(start), Unfinished: true}, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	return run.Checked{Tree: step.Tree, Results: results, Took: since(start)}, p.carryForward(ctx, state, results)
}

// touching selects the checks that these changes call for.
func touching(state run.State, files []repo.Change) selection { return among(state.ChecksFor(files)) }

func among(indexes []int) selection {
	return func(i int, _ config.Check) bool { return slices.Contains(indexes, i) }
}

// onBase selects the checks that a late baseline names. The first baseline leaves out
// most deferred checks, and a hook, which has nothing staged there, unless it is required.
func onBase(state run.State) selection {
	if late := state.Pending.Checks; len(late) > 0 {
		return among(late)
	}
	return func(_ int, c config.Check) bool { return runsFirst(state.Terms, c) }
}

// runsFirst reports whether the first baseline runs a check.
func runsFirst(terms run.Terms, c config.Check) bool {
	return terms.Projects.RunsAtOnce(c) && (c.Kind() != config.HookCheck || c.Hooks == config.HooksRequired)
}

// runChecks runs each check in a sandbox of its own, so none sees what another wrote.
func (p *Performer) runChecks(
	ctx context.Context,
	state run.State,
	tree string,
	use toolchain.Use,
	applies selection,
) ([]check.Result, error) {
	var failure *setupFailure
	if err := p.setUp(ctx, state, tree); errors.As(err, &failure) {
		return failure.forChecks(state.Terms.Checks), nil
	} else if err != nil {
		return nil, err
	}
	checkout, err := p.checkoutForChecks(ctx, state.Run, state.Terms, tree)
	if err != nil {
		return nil, err
	}
	results := make([]check.Result, len(state.Terms.Checks))
	moved := false // whether judging a check has put another tree in the checkout
	for i, c := range state.Terms.Checks {
		results[i] = check.Result{Command: c.Run, Dir: c.Dir, Status: check.Skipped, Unrun: state.LeftOut(i)}
		if !applies(i, c) {
			continue
		}
		if c.Hooks == config.HooksOff {
			results[i].Unrun = "`hooks` is off in .landrail/config.yaml"
			continue
		}
		if moved {
			if checkout, err = p.checkoutForChecks(ctx, state.Run, state.Terms, tree); err != nil {
				return nil, err
			}
			moved = false
		}
		result, err := p.runLogged(ctx, state, checkout, use, c, fmt.Sprintf("-%02d", i+1))
		result.Dir = c.Dir
		switch {
		case err != nil:
		case state.Pending.Kind == run.Baseline && result.Red():
			if excuse := state.Excuse(i, result, results[:i]); excuse != "" {
				result.Status, result.Unrun = check.Skipped, excuse
			} else if !check.HasCause(result.Withheld) { // git's trace may already have shown why
				var output string
				if output, err = Excerpt(p.deps.Logs, result.Log, evidenceLimit, p.deps.Vault); err == nil {
					result.Withheld, err = p.diagnose(ctx, state.Terms, checkout, c, result, output)
				}
			}
		default:
			moved, err = p.runnerFor(c).judge(ctx, state, checkout, i, &result)
		}
		if err != nil {
			return nil, err
		}
		results[i] = result
	}
	return results, nil
}

// runLogged runs one check on a checkout, with a log of its own.
func (p *Performer) runLogged(
	ctx context.Context,
	state run.State,
	checkout []sandbox.Mount,
	use toolchain.Use,
	c config.Check,
	name string,
) (check.Result, error) {
	p.deps.Activity(check.Label(c.Run, c.Dir))
	state.Terms.Access = state.Terms.Access.For(c)
	runner := p.runnerFor(c)
	spec, err := runner.sandboxSpec(ctx, state.Terms, checkout, use)
	if err != nil {
		return check.Result{}, err
	}
	spec.Inspect = p.inspect
	if state.Pending.Kind == run.Baseline {
		spec.Inspect = func(written string) { p.learnArtifacts(state.Terms, c, written) }
	} else if state.Pending.Kind == run.Check && p.logTag == "" && state.Pending.Tree != state.Terms.Base.Tree {
		spec.Inspect = p.learningArtifacts(state, c, p.inspect)
	}
	runCheck := p.runCheck
	switch step := state.Pending; {
	case step.Kind == run.Baseline && (step.Fresh || len(step.Checks) > 0):
		runCheck = p.runCheckPatiently
	case step.Kind == run.Baseline:
		runCheck = p.runCheckUnlessIdle
	}
	if kind := state.Pending.Kind; kind == run.Mutate || kind == run.NewTests {
		runCheck = expectingLimits(runCheck)
	}
	runCheck = p.countingTests(state, name, runCheck)
	var result check.Result
	log, err := p.writeLog(state, name+LogExt, func(log io.Writer) (err error) {
		result, err = p.watchingGit(runCheck)(ctx, state.Terms.Access, spec, c, runner, log)
		if err == nil {
			err = runner.saveOutput(state, name, &result, log)
		}
		return err
	})
	result.Log = log
	if result.Status == check.Passed && result.HidesFailure() {
		result.Status = check.Failed
	}
	return result, err
}
