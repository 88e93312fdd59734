package step

import (
	"context"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/testdiff"
	"github.com/landrail/landrail/internal/check/testmemory"
	"github.com/landrail/landrail/internal/run"
)

// Only so many changed files, of so many bytes each, are searched for the bodies of tests.
const (
	maxSearchedFiles = 1000
	maxSearchedBytes = 2 << 20
)

func (p *Performer) testMemory() testmemory.Store {
	return testmemory.For(p.deps.Paths, p.deps.Repo.Dir())
}

// checkAndCompare runs the checks on the candidate, and compares each test's result with the base's.
func (p *Performer) checkAndCompare(ctx context.Context, state run.State) (run.Event, error) {
	start := time.Now()
	event, err := p.checkCandidate(ctx, state)
	checked, ended := event.(run.Checked)
	if err != nil || !ended || checked.Unfinished || state.Baseline == nil || !state.Terms.Measured {
		return event, err
	}
	if checked.Candidate != nil {
		state.Candidate = *checked.Candidate
	}
	limited, cancel := awake.WithTimeout(ctx, time.Duration(state.Pending.Timeout)-awake.Since(start))
	defer cancel()
	for i, result := range checked.Results {
		if result.Tests == nil || result.Setup || err != nil {
			continue
		}
		checked.Results[i], err = p.compare(limited, state, i, state.Baseline.Results[i], result)
	}
	if checked.Took = since(start); limited.Err() != nil {
		return run.Checked{Tree: state.Pending.Tree, Took: checked.Took, Unfinished: true}, ctx.Err()
	} else if err != nil {
		return nil, err
	}
	return checked, nil
}

// compareMerged compares the red checks of a merged tree with those of the tree that was accepted. The state has
// the branch's tip as its base and the merged tree as its candidate.
func (p *Performer) compareMerged(
	ctx context.Context,
	state run.State,
	accepted *run.Checked,
	merged []check.Result,
) error {
	for i, result := range merged {
		if accepted == nil || !state.Terms.Measured || result.Tests == nil || result.Setup || !result.Red() {
			continue
		}
		result, err := p.compare(ctx, state, i, accepted.Results[i], result)
		if err != nil {
			return err
		}
		// What else differs from the accepted tree is the branch's doing.
		all := result.Changes
		// No flag is shown after the acceptance, so a repeat must not clear a test that only the merge unsettles.
		if unsettled := unsettledByMerge(all, accepted.Results[i].Changes); len(unsettled) > 0 {
			result = merged[i]
			more := withoutTests(unsettled, all.NewlyFailing)
			all.NewlyFailing = slices.Concat(more, all.NewlyFailing)
			all.NewlyFailing = all.NewlyFailing[:min(len(all.NewlyFailing), check.MaxNamed)]
			all.Counts.NewlyFailing += len(more)
		}
		result.Changes = &check.TestChanges{
			NewlyFailing: all.NewlyFailing, StillFailing: all.StillFailing, Flaky: all.Flaky, Waived: all.Waived,
			Counts: check.TestCounts{NewlyFailing: all.Counts.NewlyFailing, StillFailing: all.Counts.StillFailing},
		}
		merged[i] = result
	}
	return nil
}

// unsettledByMerge returns the accepted tree's tests that vary once it is merged, and were steady on both sides.
func unsettledByMerge(merged, accepted *check.TestChanges) []check.Test {
	known := merged.Added
	if accepted != nil {
		known = slices.Concat(known, accepted.Unsteady, accepted.Flaky)
	}
	return withoutTests(merged.Unsteady, known)
}

// A comparison is one check's tests on the base and on the candidate.
type comparison struct {
	base, now check.Result
	baseTests []check.Test
	sources   *testdiff.Sources // nil until the names alone do not match
	match     testdiff.Match
}

// compare returns the result that stands for check i on the candidate, with its Changes. That is the result of a
// later run of the whole check if the first one failed by chance.
func (p *Performer) compare(
	ctx context.Context,
	state run.State,
	i int,
	base, now check.Result,
) (_ check.Result, err error) {
	c := comparison{base: base}
	if base.Tests != nil {
		if c.baseTests, err = p.testsOf(base); err != nil {
			return now, err
		}
	}
	if err := p.matchTests(ctx, state, &c, now); err != nil {
		return now, err
	}
	repeats := repeater{p: p, state: state, index: i, of: now}
	varying, err := repeats.settle(ctx, &c)
	if err != nil {
		return now, err
	}
	changes := c.changes()
	varying.apply(&changes)
	if c.failsOnlyAsBefore(changes) {
		changes.Waived = p.testMemory().Waiver(now, changes.StillFailing)
	}
	c.now.Changes = capped(changes)
	return c.now, nil
}

// matchTests makes now the candidate's side of a comparison.
func (p *Performer) matchTests(ctx context.Context, state run.State, c *comparison, now check.Result) error {
	tests, err := p.testsOf(now)
	if err != nil {
		return err
	}
	c.now, c.match = now, testdiff.ByName(c.baseTests, tests)
	if len(c.match.New) == 0 || len(c.match.Gone) == 0 && c.baseListedAll() {
		return nil
	}
	if c.sources == nil {
		if c.sources, err = p.testSources(ctx, state); err != nil {
			return err
		}
	}
	c.match.FollowRenames(*c.sources)
	return nil
}

// testSources reads what the changed files declare on each side.
func (p *Performer) testSources(ctx context.Context, state run.State) (*testdiff.Sources, error) {
	files := state.Candidate.Files
	read := func(tree string) (testdiff.Declarations, error) {
		listing, err := p.deps.Repo.List(tree)
		if err != nil {
			return nil, err
		}
		declarations := testdiff.Declarations{}
		for _, file := range files[:min(len(files), maxSearchedFiles)] {
			text, _, err := listing.Text(ctx, file.Path)
			if err != nil {
				return nil, err
			}
			declarations.Read(file.Path, text[:min(len(text), maxSearchedBytes)])
		}
		return declarations, nil
	}
	base, err := read(state.Terms.Base.Tree)
	if err != nil {
		return nil, err
	}
	now, err := read(state.Candidate.Tree)
	return &testdiff.Sources{Base: base, Now: now}, err
}

// baseListedAll reports whether a test that the base did not report cannot have been there.
// A red run may have stopped at its first failure.
func (c *comparison) baseListedAll() bool {
	return c.base.Tests != nil && c.base.Status == check.Passed
}

// changes sorts the matched tests into lists of any length.
func (c *comparison) changes() (changes check.TestChanges) {
	for _, pair := range c.match.Pairs {
		switch was, is := pair.Base.Status, pair.Now.Status; {
		case is == check.Failed && was == check.Failed:
			changes.StillFailing = append(changes.StillFailing, pair.Now)
		case is == check.Failed:
			changes.NewlyFailing = append(changes.NewlyFailing, pair.Now)
		case is == check.Skipped && was != check.Skipped:
			changes.NewlySkipped = append(changes.NewlySkipped, pair.Now)
		case is == check.Passed && was == check.Failed:
			changes.Repaired = append(changes.Repaired, pair.Now)
		}
	}
	// While the base's failures all remain, the candidate gets no further than the base did.
	sameReach := len(changes.Repaired) == 0 && len(c.match.Gone) == 0 && ranToEnd(c.base)
	for _, test := range c.match.New {
		isNew := c.baseListedAll() || sameReach || c.sources.Written(test)
		if isNew && test.Status != check.Skipped {
			changes.Added = append(changes.Added, test)
		}
		if test.Status == check.Failed && (isNew || !c.base.Red()) {
			changes.NewlyFailing = append(changes.NewlyFailing, test)
		}
	}
	if c.now.Red() && (len(changes.NewlyFailing) > 0 || !c.base.Red() || !ranToEnd(c.now)) {
		return changes // The run may have stopped before the missing tests.
	}
	for _, test := range c.match.Gone {
		if test.Status != check.Skipped && !c.standsForSuite(test) {
			changes.Removed = append(changes.Removed, test)
		}
	}
	return changes
}

// standsForSuite reports whether a failure on the base was a runner's way to say that a file did not load.
// Such an entry gives way to the file's real tests.
func (c *comparison) standsForSuite(gone check.Test) bool {
	if gone.Status != check.Failed || c.sources == nil || c.sources.Declared(gone) {
		return false
	}
	return slices.ContainsFunc(c.match.New, func(test check.Test) bool { return !c.sources.Written(test) })
}

// ranToEnd reports whether every suite of a check was built and reported its tests.
func ranToEnd(result check.Result) bool {
	tests := result.Tests
	return tests != nil && result.Status != check.TimedOut && len(tests.Unbuilt)+len(tests.Unfinished) == 0
}

// failsOnlyAsBefore reports whether nothing but the base's failing tests is known to keep the check red.
func (c *comparison) failsOnlyAsBefore(changes check.TestChanges) bool {
	return ranToEnd(c.now) && c.now.Exit == c.base.Exit && len(changes.StillFailing) == c.now.Tests.Failed &&
		len(changes.Removed) == 0
}

// capped returns changes as the journal stores them. The text of a failure stays in the run's files.
func capped(changes check.TestChanges) *check.TestChanges {
	changes.Counts = check.TestCounts{
		Added: len(changes.Added), Removed: len(changes.Removed), NewlySkipped: len(changes.NewlySkipped),
		NewlyFailing: len(changes.NewlyFailing), StillFailing: len(changes.StillFailing),
		Repaired: len(changes.Repaired),
	}
	for _, list := range []*[]check.Test{
		&changes.Added, &changes.Removed, &changes.NewlySkipped, &changes.NewlyFailing, &changes.StillFailing,
		&changes.Repaired, &changes.Flaky, &changes.Unsteady,
	} {
		*list = slices.Clone((*list)[:min(len(*list), check.MaxNamed)])
		for i := range *list {
			(*list)[i].Detail = ""
		}
	}
	return &changes
}
