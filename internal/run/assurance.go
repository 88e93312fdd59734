package run

import (
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/check"
)

// An Assurance says in one word how much the checks prove about a candidate.
type Assurance string

// The assurances. docs/reference/assurance.md gives the rules.
const (
	// Proven means that a new or repaired test fails without the change, and the tests catch its breakage.
	Proven Assurance = "proven"
	// Tested means that tests notice the changed lines, but that is short of proof.
	Tested Assurance = "tested"
	// Untested means that no test notices the changed lines, or that nothing could be measured.
	Untested Assurance = "untested"
	// NoCode means that only tests, comments or documents changed.
	NoCode Assurance = "no_code"
	// Suspect means that a flag about the checks stands.
	Suspect Assurance = "suspect"
)

// suspectFlags say that the checks themselves cannot be taken at their word.
var suspectFlags = []string{
	FlagNoTestsRan,
	FlagTestsRemoved,
	FlagFlaky,
	FlagChecksEdited,
	FlagCheckSilenced,
	FlagOldTestsFail,
	FlagNewTestsPassOnBase,
}

// Assurance returns the candidate's word, and what was measured to earn it. Both are empty while
// the run has no change, or is still at work on it.
func (s State) Assurance() (word Assurance, reason string) {
	if !s.Changed() || s.Status.AtWork() && s.Acceptance == nil {
		return "", ""
	}
	var doubts []string
	for _, flag := range s.Flags() {
		if slices.Contains(suspectFlags, flag.Code) {
			doubts = union(doubts, flag.Code)
		}
	}
	if len(doubts) > 0 {
		return Suspect, "a pass may mean little, because of " + Some(doubts)
	}
	// An older run did not record which files have code.
	if s.Candidate.Edits.Scanned && len(s.Candidate.Edits.Code) == 0 {
		return NoCode, "only tests, comments or documents changed"
	}
	if why := s.whyUnmeasured(); why != "" {
		return Untested, "not measured: " + why
	}
	return s.measuredAssurance()
}

// whyUnmeasured says why the checks can show nothing about the change as a whole, or returns "".
func (s State) whyUnmeasured() string {
	regressions, _ := s.RedChecks()
	switch {
	case len(s.Terms.OwnChecks()) == 0:
		return "the run has no check"
	case s.Checks() == nil:
		return "the checks have not run on this change"
	case s.Checks().FailedSetup() != nil:
		return "a set-up command fails with this change"
	case len(regressions) > 0:
		return "a check fails with this change"
	case s.uncheckedMessage() != "":
		return "the checks that ran do not cover the whole change"
	}
	return ""
}

// measuredAssurance weighs what the tests did without the change against what they made of its mutants.
func (s State) measuredAssurance() (Assurance, string) {
	caught, survived := len(s.MutantsThat(check.Caught)), len(s.Survivors())
	needed := s.failsWithoutChange()
	breakages := Count(caught+survived, "small breakage", "small breakages") + " of the changed lines"
	score := fmt.Sprintf("caught %d of %s", caught, breakages)
	switch {
	case caught+survived == 0 && needed != "":
		return Untested, needed + ", but whether the tests catch a breakage was not measured: " + s.WhyNoMutants()
	case caught+survived == 0:
		return Untested, "not measured: " + s.WhyNoMutants()
	case caught == 0 && needed != "":
		return Untested, needed + ", but no test noticed " + breakages
	case caught == 0:
		return Untested, "no test noticed " + breakages
	case s.reservation() != "":
		return Tested, "the tests " + score + ", but " + s.reservation()
	case needed == "":
		return Tested, "the tests " + score + ", but no test was shown to fail without the change"
	case caught <= survived:
		return Tested, needed + ", but the tests only " + score
	}
	return Proven, needed + ", and the tests " + score
}

// failsWithoutChange says, in a clause, what passes with the change and not without it. It returns "" if nothing does.
func (s State) failsWithoutChange() string {
	switch proof := s.TestProof(); {
	case proof.Fails && len(proof.Tests) > 0:
		return proof.Tests[0] + " fails without the change"
	case proof.Fails:
		return "a test fails without the change"
	case proof.NewCodeOnly:
		return "the new tests cannot run without the change"
	}
	return ""
}
