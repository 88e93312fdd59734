package run

import (
	"slices"
	"time"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/source"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/repo"
)

// By default, mutants may take a multiple of what the tests took on the candidate, within these bounds.
const (
	mutantsFactor = 3
	mutantsLeast  = config.Duration(30 * time.Second)
	mutantsMost   = config.Duration(5 * time.Minute)
)

// TestsNote is the note of a revision that only asks for tests.
const TestsNote = "Add tests that notice when the changed lines are broken."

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
	case len(s.Candidate.Edits.Code) == 0:
		return "no code changed"
	case !slices.ContainsFunc(s.Candidate.Edits.Code, source.Known):
		return "the changed files are settings or data, or in a language that landrail cannot break"
	case len(s.MutablePaths()) == 0:
		return "the change only removes code"
	}
	return ""
}

// MutablePaths returns the changed files that may have a line to break, those with the most added lines first.
func (s State) MutablePaths() (paths []string) {
	files := filtered(s.Candidate.Files, func(file repo.Change) bool {
		return file.Added > 0 && source.Known(file.Path) && slices.Contains(s.Candidate.Edits.Code, file.Path)
	})
	slices.SortStableFunc(files, func(a, b repo.Change) int { return b.Added - a.Added })
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}

// nextForMutants begins the candidate's Mutate step, or the request for tests that the settings ask for.
// It returns nil if neither is due.
func (s State) nextForMutants() Event {
	if s.mutated() == nil && s.whyNotMutate() == "" {
		next := s.begin(Step{Kind: Mutate, Tree: s.Candidate.Tree, Checks: s.testChecks()})
		if began, begins := next.(Began); begins {
			began.Step.Timeout = min(began.Step.Timeout/3, s.mutantsBudget()) // The review needs time too.
			return began
		}
		return next
	}
	// The request is optional, so it must leave the calls, time and money for a review.
	budget := s.Terms.Budget
	affordable := s.Spend.Budgeted()+2 <= budget.MaxCalls && 2*s.Spend.CostUSD < budget.MaxCostUSD &&
		2*s.Spend.Time < time.Duration(budget.MaxTime)
	if s.Terms.Mutants.AskForTests && !s.askedForTests && s.MayAskForTests() && s.mayFix() && affordable &&
		s.Review() == nil {
		return s.implement(WorkItem{Reason: ForTests, From: s.Candidate.Tree, Survivors: s.Survivors()})
	}
	return nil
}

func (s State) mutantsBudget() config.Duration {
	if budget := s.Terms.Mutants.Budget; budget != nil {
		return *budget
	}
	var suite config.Duration
	for _, i := range s.testChecks() {
		suite += s.Checks().Results[i].Took
	}
	return min(max(mutantsFactor*suite, mutantsLeast), mutantsMost)
}

// MayAskForTests reports whether the candidate has surviving mutants that can go back to the implementer.
func (s State) MayAskForTests() bool {
	return s.Terms.Kind == KindChange && s.requireOpen() == nil && s.Rebased == nil && len(s.Survivors()) > 0
}

// admitAskForTests refuses a person's request for tests if there is nothing to send back.
func (s State) admitAskForTests() error {
	if err := s.requireOpen(); err != nil || s.MayAskForTests() {
		return err
	}
	return fault.New(fault.WrongState, "run %s has no surviving mutant to ask tests for", s.Run).
		ThenDo(fault.VerbRevise.On(s.Run).WithInput("NOTE"))
}

// askForTests adds the survivors to the revision that has just been set. With no other request in it, the
// implementer may leave the candidate alone, since a mutant can be one that no test could notice.
func (s *State) askForTests(note string) {
	if s.WorkItem == nil {
		return
	}
	item := *s.WorkItem
	item.Survivors = s.Survivors()
	if note == TestsNote {
		item.Reason = ForTests
	}
	s.WorkItem = &item
}
