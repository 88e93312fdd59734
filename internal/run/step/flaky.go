package step

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/testdiff"
	"github.com/landrail/landrail/internal/run"
)

// The most times that a test is repeated. The repeats on one tree follow each other directly, so that a test
// which fails at every second call cannot fail on one tree only.
const (
	repeatsOfAdded        = 2
	repeatsOfRepaired     = 4
	repeatsOfStillFailing = 3
	repeatsOfFailing      = 5
	repeatsOfKnownFlaky   = 12
	repeatsOnBase         = 16
	repeatsOfCheck        = 5
)

// Repeats end once they have taken this long: soon while every test passes, and later once one has failed.
// A test that has failed is repeated at least leastRepeats times.
const (
	quietPatience = 3 * time.Second
	patience      = time.Minute
	leastRepeats  = 2
)

// A tally counts the outcomes of one test in runs of the same kind. A test that depends on the others can fail
// among them and pass alone, which is no variation.
type tally struct{ passed, failed int }

func (t tally) varies() bool { return t.passed > 0 && t.failed > 0 }

// tallies has a tally for each test's ID.
type tallies map[string]tally

func (t tallies) add(tests []check.Test) {
	failed := map[string]bool{} // tests that share a name count as one
	for _, test := range tests {
		if test.Status != check.Skipped {
			failed[test.ID()] = failed[test.ID()] || test.Status == check.Failed
		}
	}
	for id, bad := range failed {
		count := t[id]
		if bad {
			count.failed++
		} else {
			count.passed++
		}
		t[id] = count
	}
}

// variation is what repeating showed.
type variation struct {
	// flaky tests vary on the base, and unsteady ones only on the candidate.
	flaky, unsteady []check.Test
	// unbroken tests failed in the baseline, but passed on the base when they were repeated.
	unbroken []check.Test
}

func (v variation) apply(changes *check.TestChanges) {
	changes.Flaky, changes.Unsteady = v.flaky, v.unsteady
	changes.NewlyFailing = withoutTests(changes.NewlyFailing, v.flaky)
	changes.StillFailing = withoutTests(changes.StillFailing, v.flaky)
	changes.Repaired = withoutTests(changes.Repaired, slices.Concat(v.flaky, v.unsteady, v.unbroken))
}

func withoutTests(tests, drop []check.Test) []check.Test {
	dropped := map[string]bool{}
	for _, test := range drop {
		dropped[test.ID()] = true
	}
	return testsWhere(tests, func(test check.Test) bool { return !dropped[test.ID()] })
}

func testsWhere(tests []check.Test, keep func(check.Test) bool) []check.Test {
	return slices.DeleteFunc(slices.Clone(tests), func(test check.Test) bool { return !keep(test) })
}

// A repeater runs the tests of one check again.
type repeater struct {
	p     *Performer
	state run.State
	index int
	// of is the result that is in doubt.
	of   check.Result
	runs int
}

// run runs the named tests on a tree, or the whole check if there are none.
func (r *repeater) run(ctx context.Context, tree string, named []check.Test) (check.Result, []check.Test, error) {
	r.runs++
	which := whichTests{Named: named, Tag: fmt.Sprintf("-repeat%d", r.runs)}
	if len(named) > 0 {
		which.Timeout = mixedGrace + mixedFactor*r.of.Took
	}
	result, err := r.p.runTests(ctx, r.state, tree, r.index, which)
	if err != nil || result.Tests == nil {
		return result, nil, err
	}
	tests, err := r.p.testsOf(result)
	return result, tests, err
}

// repeat runs the tests on a tree until none needs another run. The function wanted returns
// the number of runs that a test should get in all, given its outcomes so far.
func (r *repeater) repeat(
	ctx context.Context,
	tree string,
	tests []check.Test,
	wanted func(check.Test, tally) int,
) (tallies, error) {
	seen, start := tallies{}, time.Now()
	for n := 0; ; n++ {
		open := testsWhere(tests, func(test check.Test) bool {
			count := seen[test.ID()]
			return n < wanted(test, count) && (n == 0 || count != tally{}) // a computed name may not come again
		})
		doubt := slices.ContainsFunc(open, func(test check.Test) bool {
			return test.Status == check.Failed || seen[test.ID()].failed > 0
		})
		spent := awake.Since(start)
		if len(open) == 0 || !doubt && spent > quietPatience || n >= leastRepeats && spent > patience {
			return seen, nil
		}
		_, outcomes, err := r.run(ctx, tree, open)
		if err != nil {
			return nil, err
		}
		seen.add(outcomes)
	}
}

func (r *repeater) knownFlaky(test check.Test) bool {
	return r.p.testMemory().Flaky(r.of, test, time.Now())
}

// untilPass returns how many runs a test that has failed gets, to show that it can pass.
func (r *repeater) untilPass(test check.Test, count tally) int {
	switch {
	case count.passed > 0:
		return 0
	case r.knownFlaky(test):
		return repeatsOfKnownFlaky
	}
	return repeatsOfFailing
}

// settle repeats the tests that fail, are repaired or are new. It may replace the candidate's side of c.
func (r *repeater) settle(ctx context.Context, c *comparison) (found variation, err error) {
	if c.now.Status == check.TimedOut {
		return found, nil
	}
	changes := c.changes()
	failing := changes.NewlyFailing
	if r.p.testMemory().Waiver(r.of, changes.StillFailing) == "" {
		failing = slices.Concat(failing, changes.StillFailing)
	}
	planned := map[string]int{}
	plan := func(tests []check.Test, repeats int) {
		for _, test := range tests {
			planned[test.ID()] = repeats
		}
	}
	added := withoutTests(changes.Added, failing)
	plan(added, repeatsOfAdded)
	plan(changes.Repaired, repeatsOfRepaired)
	plan(changes.StillFailing, repeatsOfStillFailing)
	watched := slices.Concat(failing, changes.Repaired, added)
	alone, err := r.repeat(ctx, r.state.Candidate.Tree, watched, func(test check.Test, count tally) int {
		switch repeats := planned[test.ID()]; {
		case test.Status == check.Passed && count.failed == 0:
			return repeats
		case test.Status == check.Failed && repeats > 0 && count.passed == 0 && !r.knownFlaky(test):
			return repeats
		}
		return r.untilPass(test, count)
	})
	if err != nil {
		return found, err
	}
	steady := testsWhere(failing, func(test check.Test) bool { return alone[test.ID()].passed == 0 })
	whole := tallies{}
	if len(steady) < len(failing) {
		whole.add(failing)
		others, err := r.repeatCheck(ctx, c, c.now.Tests.Failed-len(failing)+len(steady), whole)
		if err != nil {
			return found, err
		}
		watched = append(watched, withoutTests(others, watched)...)
	}
	varied := testsWhere(watched, func(test check.Test) bool {
		return alone[test.ID()].varies() || whole[test.ID()].varies()
	})
	return r.askBase(ctx, c.match.Pairs, varied, withoutTests(changes.Repaired, varied))
}

// repeatCheck runs the whole check again until no more than goal tests fail, and keeps the best run in c. Only
// a whole run can clear a failure, because the failure may have kept the rest of the check from running.
// It returns the tests that failed on the way.
func (r *repeater) repeatCheck(
	ctx context.Context,
	c *comparison,
	goal int,
	seen tallies,
) (failed []check.Test, _ error) {
	for n, start := 0, time.Now(); n < repeatsOfCheck && c.now.Tests.Failed > goal; n++ {
		if n >= leastRepeats && awake.Since(start) > patience {
			break
		}
		result, tests, err := r.run(ctx, r.state.Candidate.Tree, nil)
		if err != nil {
			return nil, err
		}
		seen.add(tests)
		failed = append(failed, withoutTests(testsWhere(tests, hasFailed), failed)...)
		if result.Tests != nil && result.Status != check.TimedOut && result.Tests.Failed < c.now.Tests.Failed {
			if err := r.p.matchTests(ctx, r.state, c, result); err != nil {
				return nil, err
			}
		}
	}
	return failed, nil
}

func hasFailed(test check.Test) bool { return test.Status == check.Failed }

// askBase finds out which of the tests that vary on the candidate also vary on the base, and remembers them.
// It also makes sure that the repaired tests fail there a second time.
func (r *repeater) askBase(
	ctx context.Context,
	pairs []testdiff.Pair,
	varied, repaired []check.Test,
) (found variation, err error) {
	onBase := map[string]check.Test{}
	for _, pair := range pairs {
		onBase[pair.Now.ID()] = pair.Base
	}
	var asked []check.Test
	runs := map[string]int{}
	ask := func(test check.Test, times int) { asked, runs[test.ID()] = append(asked, test), times }
	for _, test := range repaired {
		if old, shared := onBase[test.ID()]; shared {
			ask(old, 1)
		}
	}
	excused := func(old check.Test) bool { return old.Status == check.Passed && r.knownFlaky(old) }
	for _, test := range varied {
		if old, shared := onBase[test.ID()]; shared && old.Status != check.Skipped && !excused(old) {
			old.Status = check.Failed // It is in doubt, which earns it the longer patience.
			ask(old, repeatsOnBase)
		}
	}
	baseline := map[string]check.Status{}
	for _, old := range onBase {
		baseline[old.ID()] = old.Status
	}
	differs := func(old check.Test, count tally) bool {
		return count.varies() || baseline[old.ID()] == check.Failed && count.passed > 0 ||
			baseline[old.ID()] == check.Passed && count.failed > 0
	}
	seen, err := r.repeat(ctx, r.state.Terms.Base.Tree, asked, func(old check.Test, count tally) int {
		if differs(old, count) {
			return 0
		}
		return runs[old.ID()]
	})
	if err != nil {
		return found, err
	}
	found.unbroken = testsWhere(repaired, func(test check.Test) bool { return seen[onBase[test.ID()].ID()].passed > 0 })
	for _, test := range varied {
		switch old, shared := onBase[test.ID()]; {
		case shared && differs(old, seen[old.ID()]):
			found.flaky = append(found.flaky, test)
			if err := r.p.testMemory().AddFlaky(r.of, old, time.Now()); err != nil {
				return found, err
			}
		case shared && excused(old):
			found.flaky = append(found.flaky, test)
		default:
			found.unsteady = append(found.unsteady, test)
		}
	}
	return found, nil
}

// excuseFlaky replaces each failure of a mixed run on tree that does not come again with the run that passed.
// A failure by chance shows neither that old tests fail nor that new ones notice the change.
func (p *Performer) excuseFlaky(ctx context.Context, state run.State, tree string, results []check.Result) error {
	for i, result := range results {
		if !state.Terms.Measured || result.Status != check.Failed || !ranToEnd(result) || result.Tests.Failed == 0 {
			continue
		}
		tests, err := p.testsOf(result)
		if err != nil {
			return err
		}
		failing := testsWhere(tests, hasFailed)
		if state.Pending.Kind == run.NewTests && meantToFail(state, i, failing) {
			continue
		}
		r := repeater{p: p, state: state, index: i, of: result}
		alone, err := r.repeat(ctx, tree, failing, r.untilPass)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(failing, func(test check.Test) bool { return alone[test.ID()].passed == 0 }) {
			continue
		}
		for range repeatsOfCheck {
			again, _, err := r.run(ctx, tree, nil)
			if err != nil {
				return err
			}
			if again.Status == check.Passed {
				results[i] = again
				break
			}
		}
	}
	return nil
}

// meantToFail reports whether one of the tests is new or repaired, and so should fail on the base's code.
func meantToFail(state run.State, i int, failing []check.Test) bool {
	changes := state.Checks().Results[i].Changes
	return changes == nil || len(withoutTests(failing, slices.Concat(changes.Added, changes.Repaired))) < len(failing)
}
