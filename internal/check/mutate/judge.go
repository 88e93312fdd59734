package mutate

import (
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/testfiles"
)

var (
	malformed = lazyregexp.New(
		`\b(?:Syntax|Indentation)Error\b|(?i:\bsyntax error\b)|\bParse error\b|COMPILATION ERROR`,
	)
	// complaint matches what compilers, linters and formatters print, and test runners do not.
	complaint = lazyregexp.New(`(?m)^\S+\.\w+:\d+:\d+: \S|^\S+\.pyi?:\d+: error: |(?i:would reformat)|^Diff in |` +
		`\bSC\d{4}\b|\d+ problems? \(\d+ errors?|Code style issues|offenses? detected|^Found \d+ errors?\b`)
)

// A Trial is one run of one check on a mutant.
type Trial struct {
	Result check.Result
	// Output is the check's log, or its start and end.
	Output string
	// Failed are the tests that failed on the mutant, and that are known to pass on the candidate.
	Failed []check.Test
	// Counted means that the check's tests were counted on the candidate.
	Counted bool
}

// Judge says what a trial shows. The detail names the test that failed, or says why the trial proves nothing.
func Judge(trial Trial) (outcome check.MutantOutcome, detail string) {
	const unbuilt = "it does not compile or load"
	result, tests := trial.Result, trial.Result.Tests
	switch {
	case result.Setup, result.Status == check.NotStarted, result.Status == check.Skipped:
		return check.Invalid, "the check could not run on it"
	case result.OverLimit:
		return check.Caught, "the tests pass the limit on memory or processes"
	case result.Status == check.TimedOut:
		return check.Caught, "the tests hang"
	case result.Status == check.Passed && len(trial.Failed) == 0:
		return check.Survived, ""
	case tests != nil && len(tests.Unbuilt) > 0:
		return check.Invalid, unbuilt
	case len(trial.Failed) > 0 && !malformed().MatchString(trial.Failed[0].Detail):
		return check.Caught, trial.Failed[0].Name
	case testfiles.Unbuilt(trial.Output), malformed().MatchString(trial.Output):
		return check.Invalid, unbuilt
	case tests != nil && len(tests.Unfinished) > 0:
		return check.Caught, "the tests crash"
	case trial.Counted, complaint().MatchString(trial.Output):
		return check.Invalid, "the check failed, but no test that passes with the change did"
	}
	return check.Caught, "the check fails"
}
