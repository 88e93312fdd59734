package step

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/testfiles"
	"github.com/landrail/landrail/internal/check/toolchain"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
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

// edits classifies a candidate's files as tests, checks and dependencies, and stores the trees of
// its mixed runs.
func (p *Performer) edits(ctx context.Context, terms run.Terms, candidate run.Candidate) (edits run.Edits, err error) {
	base, err := p.deps.Repo.List(terms.Base.Tree)
	if err != nil {
		return edits, err
	}
	now, err := p.deps.Repo.List(candidate.Tree)
	if err != nil {
		return edits, err
	}
	var readErr error
	reader := func(listing workspace.Listing) testfiles.Tree {
		return func(path string) (string, bool) {
			text, found, err := listing.Text(ctx, path)
			readErr = cmp.Or(readErr, err)
			return text, found
		}
	}
	tests := testfiles.Tests(terms.Tests)
	var changed []string
	for _, file := range candidate.Files {
		changed = append(changed, file.Path)
	}
	sorted := testfiles.Sort(changed, reader(base), reader(now), terms.Checks, terms.Setup, tests)
	edits = run.Edits{Tests: sorted.Tests, Checks: sorted.Checks, Dependencies: sorted.Dependencies}
	if readErr != nil || len(sorted.Tests) == 0 || len(terms.Checks) == 0 {
		return edits, readErr
	}

	var written, caseWritten bool
	for _, file := range candidate.Files {
		hasLines := file.Status != "deleted" && (file.Added > 0 || file.Removed == 0) // a binary file has no lines
		if hasLines && !slices.Contains(sorted.Built, file.Path) {
			written, caseWritten = written || tests.Has(file.Path), caseWritten || tests.HasCase(file.Path)
		}
	}
	withTests := func(path string) bool {
		return tests.Has(path) && !slices.Contains(sorted.Built, path) || slices.Contains(sorted.Harness, path)
	}
	oldPaths, err := base.Paths(ctx, func(path string) bool { return tests.Has(path) || tests.HasCase(path) })
	if err != nil {
		return edits, err
	}
	if slices.ContainsFunc(oldPaths, tests.Has) { // some runners fail when they find no test
		edits.OldTests, err = p.deps.Repo.Graft(ctx, candidate.Tree, terms.Base.Tree, withTests)
		if err != nil {
			return edits, err
		}
	}
	if !written {
		return edits, nil
	}
	edits.NewTests, err = p.deps.Repo.Graft(ctx, terms.Base.Tree, candidate.Tree, withTests)
	if err != nil || !caseWritten || edits.NewTests == candidate.Tree {
		return edits, err
	}
	untouched := slices.DeleteFunc(
		oldPaths,
		func(path string) bool { return !tests.HasCase(path) || slices.Contains(sorted.Tests, path) },
	)
	edits.NewTestsAlone, err = p.deps.Repo.Without(ctx, edits.NewTests, untouched)
	return edits, err
}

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
	results, err := p.runChecks(
		ctx,
		state,
		step.Tree,
		toolchain.Candidate,
		func(i int, _ config.Check) bool { return slices.Contains(step.Checks, i) },
	)
	if ctx.Err() != nil {
		return run.Checked{Tree: step.Tree, Took: since(start), Mixed: true, Unfinished: true}, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	for i, result := range results {
		if result.Status == check.Failed {
			output, err := Excerpt(p.deps.Logs, result.Log, unbuiltExcerpt, p.deps.Vault)
			if err != nil {
				return nil, err
			}
			results[i].Unbuilt = testfiles.Unbuilt(output)
		}
	}
	return run.Checked{Tree: step.Tree, Results: results, Took: since(start), Mixed: true}, nil
}
