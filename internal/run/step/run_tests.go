package step

import (
	"cmp"
	"context"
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
	// Tag keeps the files of this run apart from the others of the step, as in "-mutant2".
	Tag string
	// Timeout, if set, replaces the check's own.
	Timeout config.Duration
}

// runTests runs some tests of the check with that index on a tree. Nothing that it writes is kept.
func (p *Performer) runTests(
	ctx context.Context,
	state run.State,
	tree string,
	index int,
	which whichTests,
) (check.Result, error) {
	return p.runOneCheck(ctx, state, tree, index, which)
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
