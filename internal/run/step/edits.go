package step

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/check/testfiles"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
)

const (
	// maxGoldenWords bounds the names of files that are searched for in the tests.
	maxGoldenWords = 400
	// maxSilenced bounds the suppressions that the journal holds.
	maxSilenced = 100
)

// A sortedChange is a candidate's files, by the part that they play in the checks.
type sortedChange struct {
	base     workspace.Listing
	tests    testfiles.Tests
	byPath   testfiles.Edits
	contents testfiles.Contents
}

// edits classifies a candidate's files as code, tests, checks and dependencies, and stores the trees of
// its mixed runs.
func (p *Performer) edits(ctx context.Context, terms run.Terms, candidate run.Candidate) (edits run.Edits, err error) {
	sorted, err := p.sortChange(ctx, terms, candidate)
	if err != nil {
		return edits, err
	}
	found := sorted.contents
	edits = run.Edits{
		Tests:        found.Tests,
		Checks:       found.Checks,
		Dependencies: sorted.byPath.Dependencies,
		Scanned:      true,
		Code:         found.Code,
		Silenced:     p.redactAll(found.Silenced[:min(len(found.Silenced), maxSilenced)]),
		Weakened:     found.Weakened,
		Disarmed:     found.Disarmed,
		OnlyAdds:     found.OnlyAdds && len(found.Tests) > 0,
		Inseparable:  found.Inseparable,
	}
	if edits.Tailored, err = p.tailored(ctx, terms, candidate.Tree, found.Tailored); err != nil {
		return edits, err
	}
	if len(edits.Tests) == 0 || len(terms.Checks) == 0 || found.FollowsRenames {
		return edits, nil
	}
	return p.withMixedTrees(ctx, edits, terms.Base.Tree, candidate, sorted)
}

func (p *Performer) sortChange(
	ctx context.Context,
	terms run.Terms,
	candidate run.Candidate,
) (sorted sortedChange, err error) {
	if sorted.base, err = p.deps.Repo.List(terms.Base.Tree); err != nil {
		return sorted, err
	}
	now, err := p.deps.Repo.List(candidate.Tree)
	if err != nil {
		return sorted, err
	}
	var readErr error
	reader := func(listing workspace.Listing) testfiles.Tree {
		return func(path string) (string, bool) {
			text, found, err := listing.Text(ctx, path)
			readErr = cmp.Or(readErr, err)
			return text, found
		}
	}
	sorted.tests = testfiles.Tests(terms.Tests)
	var change testfiles.Change
	for _, file := range candidate.Files {
		change.Paths = append(change.Paths, file.Path)
	}
	sorted.byPath = testfiles.Sort(
		change.Paths,
		reader(sorted.base),
		reader(now),
		terms.Checks,
		terms.Setup,
		sorted.tests,
	)
	if readErr != nil {
		return sorted, readErr
	}
	if change.Golden, err = goldenFiles(ctx, terms, now, change.Paths, sorted.byPath); err != nil {
		return sorted, err
	}
	wanted := slices.DeleteFunc(slices.Clone(change.Paths), func(path string) bool {
		return !sorted.byPath.NeedsReading(path) && !slices.Contains(change.Golden, path)
	})
	if change.Before, err = sorted.base.Texts(ctx, wanted); err != nil {
		return sorted, err
	}
	if change.After, err = now.Texts(ctx, wanted); err != nil {
		return sorted, err
	}
	sorted.contents = sorted.byPath.Read(change, sorted.tests)
	return sorted, nil
}

// goldenFiles returns the changed files outside the tests that only tests read.
func goldenFiles(
	ctx context.Context,
	terms run.Terms,
	now workspace.Listing,
	changed []string,
	byPath testfiles.Edits,
) ([]string, error) {
	if terms.Tests != nil || len(terms.Checks) == 0 { // The repository's own patterns say all.
		return nil, nil
	}
	var files, words []string
	otherJobs := slices.Concat(byPath.Tests, byPath.Checks, byPath.Dependencies)
	for _, file := range changed {
		isSubject := slices.ContainsFunc(
			terms.Checks,
			func(c config.Check) bool { return strings.Contains(c.Run, file) },
		)
		if len(words) < maxGoldenWords && !isSubject && testfiles.MayBeGolden(file) &&
			!slices.Contains(otherJobs, file) {
			files, words = append(files, file), append(words, testfiles.Mentions(file)...)
		}
	}
	if len(files) == 0 {
		return nil, nil
	}
	// Most such files are named by no test, so the whole tree is searched only after the tests.
	var golden []string
	for _, where := range [][]string{{":(icase)*test*", ":(icase)*spec*", "*.rs"}, nil} {
		readers, err := now.Mentioning(ctx, words, where...)
		if err != nil {
			return nil, err
		}
		texts, err := now.Texts(ctx, readers)
		if err != nil {
			return nil, err
		}
		if golden = testfiles.Tests(nil).Golden(files, texts); len(golden) == 0 {
			break
		}
	}
	return golden, nil
}

// withMixedTrees stores the trees that have one side's code and the other's tests.
func (p *Performer) withMixedTrees(
	ctx context.Context,
	edits run.Edits,
	base string,
	candidate run.Candidate,
	sorted sortedChange,
) (run.Edits, error) {
	tests, found := sorted.tests, sorted.contents
	// isTest holds for whole files. The source files with tests inside are split instead.
	isTest := func(path string) bool {
		isGolden := slices.Contains(found.Tests, path) && !testfiles.IsSource(path) && found.OldTests[path] == "" &&
			!slices.Contains(found.Code, path)
		return (tests.Has(path) || isGolden) && !slices.Contains(sorted.byPath.Built, path)
	}
	mix := func(code, from string, split map[string]string) (string, error) {
		tree, err := p.deps.Repo.Graft(ctx, code, from, func(path string) bool {
			_, isSplit := split[path]
			// With no change to code, the two sides are the mixed trees.
			return len(found.Code) == 0 && len(sorted.byPath.Built) == 0 ||
				!isSplit && (isTest(path) || slices.Contains(sorted.byPath.Harness, path))
		})
		if err != nil {
			return "", err
		}
		return p.deps.Repo.WithTexts(ctx, tree, split)
	}
	written, caseWritten := len(found.Weakened) > 0 || len(found.NewTests) > 0, false
	for _, file := range candidate.Files {
		hasLines := file.Status != "deleted" && (file.Added > 0 || file.Removed == 0) // a binary file has no lines
		if hasLines && isTest(file.Path) && slices.Contains(found.Tests, file.Path) {
			written, caseWritten = true, caseWritten || tests.HasCase(file.Path)
		}
	}
	oldPaths, err := sorted.base.Paths(ctx, tests.Has)
	if err != nil {
		return edits, err
	}
	// Some runners fail when they find no test.
	if len(oldPaths) > 0 || len(found.OldTests) > 0 && !edits.OnlyAdds {
		if edits.OldTests, err = mix(candidate.Tree, base, found.OldTests); err != nil {
			return edits, err
		}
	}
	if !written {
		return edits, nil
	}
	edits.NewTests, err = mix(base, candidate.Tree, found.NewTests)
	if err != nil || !caseWritten || edits.NewTests == candidate.Tree {
		return edits, err
	}
	untouched := slices.DeleteFunc(oldPaths, func(path string) bool {
		isModule := strings.HasSuffix(path, "/tests.rs") // The file that declares it would not compile without it.
		return !tests.HasCase(path) || isModule || slices.Contains(found.Tests, path)
	})
	edits.NewTestsAlone, err = p.deps.Repo.Without(ctx, edits.NewTests, untouched)
	return edits, err
}
