package step

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/run"
)

// whichTests says which tests of a check must run. More may. The zero value is the whole check.
type whichTests struct {
	// Named are tests that an earlier run of the check reported.
	Named []check.Test
	// Reaching are files, from the repository's root. Every test that can reach one of them runs.
	Reaching []string
	// ConfirmRed has the whole check run after a narrowed one that fails.
	ConfirmRed bool
	// Tag keeps the files of this run apart from the others of the step, as in "-mutant2".
	Tag string
	// Timeout, if set, replaces the check's own.
	Timeout config.Duration
}

// runTests runs some tests of the check with that index on a tree. Nothing that it writes is kept.
// It runs the whole check if it cannot safely run less, and the result says which it did.
func (p *Performer) runTests(
	ctx context.Context,
	state run.State,
	tree string,
	index int,
	which whichTests,
) (check.Result, error) {
	spare, err := p.spareTests(ctx, state, tree, index, which)
	if err != nil {
		return check.Result{}, err
	}
	if len(spare) > 0 {
		result, err := p.runWithout(ctx, state, tree, index, which, spare)
		if err != nil {
			return result, err
		}
		if sound, err := p.soundWithout(ctx, state, index, which, spare, result); sound || err != nil {
			return result, err
		}
		which.Tag += "-whole"
	}
	return p.runOneCheck(ctx, state, tree, index, which)
}

// runWithout runs a check on a tree less some files of tests. The command stays as
// it is, so this works behind a script or make as well as with the runner alone.
func (p *Performer) runWithout(
	ctx context.Context,
	state run.State,
	tree string,
	index int,
	which whichTests,
	spare []string,
) (check.Result, error) {
	smaller, err := p.deps.Repo.Without(ctx, tree, spare)
	if err != nil {
		return check.Result{}, err
	}
	result, err := p.runOneCheck(ctx, state, smaller, index, which)
	result.Narrowed = true
	return result, err
}

// soundWithout reports whether a narrowed result can stand for the whole check's. Leaving files out can
// itself fail a check, for example one that names them or demands some coverage. So a failure stands only
// if the candidate passes without the same files, or if it is that of a test which was asked for by name.
func (p *Performer) soundWithout(
	ctx context.Context,
	state run.State,
	index int,
	which whichTests,
	spare []string,
	result check.Result,
) (bool, error) {
	switch {
	case len(which.Named) > 0:
		return p.reportsAll(result, which.Named)
	case !result.Red():
		return true, nil
	case which.ConfirmRed:
		return false, nil
	}
	key := fmt.Sprintf("%s %d %q", state.Candidate.Tree, index, spare)
	if passed, known := p.controls[key]; known {
		return passed, nil
	}
	control, err := p.runWithout(
		ctx,
		state,
		state.Candidate.Tree,
		index,
		whichTests{Tag: which.Tag + "-control"},
		spare,
	)
	if err != nil {
		return false, err
	}
	if p.controls == nil {
		p.controls = map[string]bool{}
	}
	p.controls[key] = control.Status == check.Passed
	return p.controls[key], nil
}

// reportsAll reports whether a result has each of the tests, and is red only if one of them failed.
func (p *Performer) reportsAll(result check.Result, named []check.Test) (bool, error) {
	if result.Tests == nil {
		return false, nil
	}
	reported, err := p.testsOf(result)
	failed := false
	for _, test := range named {
		i := slices.IndexFunc(reported, func(t check.Test) bool { return t.Suite == test.Suite && t.Name == test.Name })
		if i < 0 {
			return false, err
		}
		failed = failed || reported[i].Status == check.Failed
	}
	return failed || !result.Red(), err
}

// runOneCheck runs the whole of one check on a tree, with the tag and the timeout of which.
func (p *Performer) runOneCheck(
	ctx context.Context,
	state run.State,
	tree string,
	index int,
	which whichTests,
) (check.Result, error) {
	state.Terms.Checks = slices.Clone(state.Terms.Checks)
	c := &state.Terms.Checks[index]
	c.Timeout = cmp.Or(which.Timeout, c.Timeout)
	defer func(tag string) { p.logTag = tag }(p.logTag)
	p.logTag += which.Tag
	results, err := p.runChecks(ctx, state, tree, toolchain.Candidate, among([]int{index}))
	if err != nil {
		return check.Result{}, err
	}
	return results[index], nil
}
