package step

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/mutate"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

const (
	wantedMutants = 5  // that are caught or survive
	spareMutants  = 5  // to take the place of those that prove nothing
	mutatedFiles  = 20 // that are read; those with the most added lines
	mutantWidth   = 200
)

// A mutant's tests hang if they take this much time, plus a multiple of what the whole check took on the candidate.
const (
	mutantGrace  = config.Duration(10 * time.Second)
	mutantFactor = 2
)

// A mutation is one Mutate step.
type mutation struct {
	*Performer
	state     run.State
	candidate workspace.Listing
	began     time.Time
	runs      int
}

// mutate breaks a few of the candidate's changed lines, one at a time, and runs the tests that can reach each.
// A check's sandbox throws its writes away, caches included, so no mutant's build meets another run.
func (p *Performer) mutate(ctx context.Context, state run.State) (run.Event, error) {
	start := time.Now()
	m := mutation{Performer: p, state: state, began: start}
	event, err := m.tryAll(ctx)
	if ctx.Err() != nil {
		return run.Mutated{Tree: state.Pending.Tree, Took: since(start), Unfinished: true}, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	event.Tree, event.Took = state.Pending.Tree, since(start)
	return event, nil
}

func (m *mutation) tryAll(ctx context.Context) (event run.Mutated, err error) {
	files, err := m.changedCode(ctx)
	if err != nil {
		return event, err
	}
	mutants, why := mutate.Choose(files, wantedMutants+spareMutants)
	count := map[check.MutantOutcome]int{}
	for _, mutant := range mutants {
		if len(event.Mutants)-count[check.Invalid] == wantedMutants {
			break
		}
		outcome, detail, err := m.try(ctx, mutant)
		if err != nil {
			return event, err
		}
		count[outcome]++
		event.Mutants = append(event.Mutants, check.Mutant{
			Path: mutant.Path, Line: mutant.Line, Outcome: outcome,
			Before: m.shown(mutant.Before), After: m.shownAfter(mutant), Detail: m.shown(detail),
		})
	}
	switch {
	case count[check.Caught]+count[check.Survived] > 0:
	case count[check.NotTried] > 0:
		event.Unmeasured = fmt.Sprintf("the tests did not finish in the %s that mutants may take",
			config.Duration(time.Duration(m.state.Pending.Timeout).Round(time.Millisecond)))
	case count[check.Invalid] > 0:
		event.Unmeasured = "no mutant proved anything, because " + event.Mutants[0].Detail
	default:
		event.Unmeasured = why
	}
	return event, nil
}

// shown makes text fit to be stored and drawn.
func (m *mutation) shown(text string) string {
	letters := []rune(safetext.Line(m.deps.Redactor.String(text)))
	if len(letters) > mutantWidth {
		return string(letters[:mutantWidth]) + "…"
	}
	return string(letters)
}

// shownAfter withholds the broken form of a line with a secret, in which the redactor might not know the secret.
func (m *mutation) shownAfter(mutant mutate.Mutant) string {
	if m.deps.Redactor.String(mutant.Before) != mutant.Before {
		return "(not shown)"
	}
	return m.shown(cmp.Or(mutant.After, "(removed)"))
}

// changedCode reads both versions of the files whose real code changed.
func (m *mutation) changedCode(ctx context.Context) (files []mutate.File, err error) {
	base, err := m.deps.Repo.List(m.state.Terms.Base.Tree)
	if err != nil {
		return nil, err
	}
	if m.candidate, err = m.deps.Repo.List(m.state.Pending.Tree); err != nil {
		return nil, err
	}
	paths := m.state.MutablePaths()
	for _, path := range paths[:min(len(paths), mutatedFiles)] {
		file := mutate.File{Path: path}
		if regular, err := m.candidate.Regular(ctx, path); err != nil {
			return nil, err
		} else if !regular {
			continue
		}
		if file.Old, _, err = base.Text(ctx, path); err != nil {
			return nil, err
		}
		if file.New, _, err = m.candidate.Text(ctx, path); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// try runs the checks on a mutant until one catches it. It survives only if all of them pass.
func (m *mutation) try(ctx context.Context, mutant mutate.Mutant) (check.MutantOutcome, string, error) {
	if m.timeLeft() <= 0 {
		return check.NotTried, "", nil
	}
	tree, err := m.candidate.Replace(ctx, mutant.Path, mutant.Text())
	if err != nil {
		return "", "", err
	}
	overall, why := check.Survived, ""
	for _, index := range m.state.Pending.Checks {
		outcome, detail, err := m.tryCheck(ctx, tree, index, mutant.Path)
		switch {
		case outcome == check.Caught && mutant.Stub:
			return check.Invalid, "its function is only a stub", nil
		case err != nil, outcome == check.Caught, outcome == check.NotTried:
			return outcome, detail, err
		case outcome == check.Invalid:
			overall, why = outcome, detail
		}
	}
	return overall, why, nil
}

// tryCheck runs one check on a mutant. A lone failure or a hang may be chance, so it has to happen twice.
func (m *mutation) tryCheck(
	ctx context.Context,
	tree string,
	index int,
	path string,
) (check.MutantOutcome, string, error) {
	which := whichTests{Reaching: []string{path}}
	first, inTime, err := m.trial(ctx, tree, index, which)
	if err != nil || !inTime {
		return check.NotTried, "", err
	}
	outcome, detail := mutate.Judge(first)
	if outcome != check.Caught || len(first.Failed) > 1 {
		return outcome, detail, nil
	}
	second, inTime, err := m.trial(ctx, tree, index, which)
	if err != nil || !inTime {
		return check.NotTried, "", err
	}
	if again, _ := mutate.Judge(second); again != check.Caught {
		return again, "a test failed on it only once in two runs", nil
	}
	if len(first.Failed) == 1 && !slices.ContainsFunc(second.Failed, sameTestAs(first.Failed[0])) {
		return check.Invalid, "a test failed on it only once in two runs", nil
	}
	return outcome, detail, nil
}

// trial runs some tests of a check on a mutant. It is not in time if the step's time ended before the tests did.
func (m *mutation) trial(
	ctx context.Context,
	tree string,
	index int,
	which whichTests,
) (trial mutate.Trial, inTime bool, err error) {
	usual := m.state.Checks().Results[index]
	m.runs++
	which.Tag, which.Timeout = fmt.Sprintf("-%02d", m.runs), mutantGrace+mutantFactor*usual.Took
	limited, cancel := awake.WithTimeout(ctx, m.timeLeft())
	defer cancel()
	trial.Result, err = m.runTests(limited, m.state, tree, index, which)
	if limited.Err() != nil {
		return trial, false, ctx.Err()
	}
	if err != nil {
		return trial, false, err
	}
	trial.Counted = usual.Tests != nil && usual.Tests.Total() > 0
	if trial.Failed, err = m.newlyFailed(usual, trial.Result); err != nil {
		return trial, false, err
	}
	if trial.Result.Status == check.Failed {
		trial.Output, err = Excerpt(m.deps.Logs, trial.Result.Log, unbuiltExcerpt, m.deps.Vault)
	}
	return trial, true, err
}

// newlyFailed returns the tests that passed on the candidate and failed on a mutant.
func (m *mutation) newlyFailed(candidate, mutant check.Result) (failed []check.Test, err error) {
	if candidate.Tests == nil || mutant.Tests == nil || mutant.Tests.Failed == 0 {
		return nil, nil
	}
	before, err := m.testsOf(candidate)
	if err != nil {
		return nil, err
	}
	passed := map[[2]string]bool{}
	for _, test := range before {
		passed[[2]string{test.Suite, test.Name}] = test.Status == check.Passed
	}
	now, err := m.testsOf(mutant)
	return slices.DeleteFunc(now, func(test check.Test) bool {
		return test.Status != check.Failed || !passed[[2]string{test.Suite, test.Name}]
	}), err
}

func sameTestAs(a check.Test) func(check.Test) bool {
	return func(b check.Test) bool { return a.Suite == b.Suite && a.Name == b.Name }
}

func (m *mutation) timeLeft() time.Duration {
	return time.Duration(m.state.Pending.Timeout) - awake.Since(m.began)
}
