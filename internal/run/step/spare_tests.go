package step

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/testfiles"
	"github.com/landrail/landrail/internal/check/testselect"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

const (
	// slowCheck is how long a check must take before it pays to run less of it.
	slowCheck = config.Duration(time.Second)
	// maxSources bounds the files that are read to select tests.
	maxSources = 10_000
)

// spareTests returns the files of tests that a run of some tests can do without. None means the whole check.
func (p *Performer) spareTests(
	ctx context.Context,
	state run.State,
	tree string,
	index int,
	which whichTests,
) ([]string, error) {
	c := state.Terms.Checks[index]
	if len(which.Named)+len(which.Reaching) == 0 || c.Kind() != config.ShellCheck {
		return nil, nil
	}
	if full := state.Checks(); full != nil && index < len(full.Results) {
		// A check that asks git what changed would see the files that are left out.
		if result := full.Results[index]; result.Took < slowCheck || result.UsedGit {
			return nil, nil
		}
	}
	project := testselect.Project{Tests: state.Terms.Tests, Dir: projectOf(c)}
	var err error
	project.Sources, err = p.sources(ctx, tree, testselect.Reads)
	for _, other := range []string{state.Terms.Base.Tree, state.Candidate.Tree} {
		if err == nil && other != tree && other != "" && len(which.Reaching) > 0 {
			var versions []testselect.Source
			versions, err = p.sources(ctx, other, func(path string) bool {
				return testselect.Reads(path) && slices.Contains(which.Reaching, path)
			})
			project.Others = append(project.Others, versions...)
		}
	}
	switch {
	case errors.Is(err, workspace.ErrIncompleteTexts):
		return nil, nil
	case err != nil:
		return nil, err
	case len(which.Named) > 0:
		return project.Besides(which.Named), nil
	}
	return project.Unrelated(which.Reaching), nil
}

func (p *Performer) sources(
	ctx context.Context,
	tree string,
	choose func(path string) bool,
) (sources []testselect.Source, err error) {
	listing, err := p.deps.Repo.List(tree)
	if err != nil {
		return nil, err
	}
	texts, err := listing.ChosenTexts(ctx, maxSources, choose)
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		sources = append(sources, testselect.Source{Path: path, Text: texts[path]})
	}
	return sources, err
}

// runMixedChecks runs the checks of a mixed run, with only the tests that the change can affect.
func (p *Performer) runMixedChecks(ctx context.Context, state run.State) ([]check.Result, error) {
	step, edits := state.Pending, state.Candidate.Edits
	// A failure of the old tests raises a flag, so only the whole check may report one.
	which := whichTests{ConfirmRed: step.Kind == run.OldTests}
	for _, file := range state.Candidate.Files {
		ofTests := slices.Contains(edits.Tests, file.Path) || testfiles.Tests(state.Terms.Tests).Has(file.Path)
		if ofTests || !prose().MatchString(file.Path) {
			which.Reaching = append(which.Reaching, file.Path)
		}
	}
	results := make([]check.Result, len(state.Terms.Checks))
	for i, c := range state.Terms.Checks {
		results[i] = check.Result{Command: c.Run, Dir: c.Dir, Status: check.Skipped, Unrun: state.LeftOut(i)}
		if !slices.Contains(step.Checks, i) {
			continue
		}
		var err error
		if results[i], err = p.runTests(ctx, state, step.Tree, i, which); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// prose matches documents. A test that reads one reads a file, and so always runs.
var prose = lazyregexp.New(`(?i)\.(md|rst|adoc)$`)
