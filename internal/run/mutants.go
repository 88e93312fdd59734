package run

import (
	"time"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/config"
)

// Mutated ends a Mutate step. It holds what the tests made of a few changed lines that were broken one at a time.
// No event names a mutant's tree, so a mutant can never become a candidate.
type Mutated struct {
	// Tree is the candidate whose lines were broken.
	Tree    string         `json:"tree"`
	Mutants []check.Mutant `json:"mutants,omitempty"`
	// Unmeasured says why no mutant was caught or survived. It is empty if one did.
	Unmeasured string          `json:"unmeasured,omitempty"`
	Took       config.Duration `json:"took"`
	// Unfinished means that an interrupt cut the step short, so that it is done again.
	Unfinished bool `json:"unfinished,omitempty"`
}

func (e Mutated) admit(s State) error {
	if s.Pending != nil && e.Tree != s.Pending.Tree {
		return outOfOrder(e)
	}
	return s.admitEnd(e)
}

func (e Mutated) fold(s *State) {
	s.Spend.Time += time.Duration(e.Took)
	if !e.Unfinished {
		s.Mutated = appended(s.Mutated, e)
	}
	s.Pending = nil
}

func (e Mutated) trees(to treeMap) Event {
	e.Tree = to(e.Tree)
	return e
}

// mutated returns the latest Mutate step of the candidate, or nil.
func (s State) mutated() *Mutated {
	return last(s.Mutated, func(m Mutated) bool { return m.Tree == s.Candidate.Tree })
}

// Mutants returns the candidate's mutants, whatever their outcome.
func (s State) Mutants() []check.Mutant {
	if mutated := s.mutated(); mutated != nil {
		return mutated.Mutants
	}
	return nil
}

// MutantsThat returns the candidate's mutants with one outcome.
func (s State) MutantsThat(outcome check.MutantOutcome) []check.Mutant {
	return filtered(s.Mutants(), func(m check.Mutant) bool { return m.Outcome == outcome })
}

// Survivors returns the candidate's mutants that no test noticed.
func (s State) Survivors() []check.Mutant { return s.MutantsThat(check.Survived) }

// WhyNoMutants says, in a clause, why no mutant of the candidate was caught or survived. It returns "" if one did.
func (s State) WhyNoMutants() string {
	if mutated := s.mutated(); mutated != nil {
		return mutated.Unmeasured
	}
	if why := s.whyNotMutate(); why != "" {
		return why
	}
	return "the changed lines have not been broken yet"
}

// whyNotMutate says why the candidate gets no Mutate step, or returns "".
func (s State) whyNotMutate() string {
	switch {
	case !s.Terms.Measured:
		return "the run began before landrail measured this"
	case s.Terms.Mutants.Off():
		return "`mutants.budget` is 0 in .landrail/config.yaml"
	case len(s.testChecks()) == 0:
		return "no check that runs tests has passed"
	}
	return ""
}
