package run

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// A Place is a rival and the reason for its rank.
type Place struct {
	State
	Why string
}

// A criterion scores a rival. A lower score is better.
type criterion struct {
	name  string
	score func(State) int
	// words has a name for each score. It is nil if the score is a count.
	words []string
}

// assuranceOrder has the assurances, best first, and then the word for a rival that has none.
var assuranceOrder = []string{string(Proven), string(Tested), string(Untested), string(NoCode), string(Suspect), "none"}

// criteria rank a race: the first on which two rivals differ decides. No rival
// gains by having skipped a check or the review.
var criteria = []criterion{
	{
		name:  "standing",
		score: State.readiness,
		words: []string{
			"accepted",
			"ready",
			"needs a waiver",
			"at work",
			"cannot be accepted",
			"no change",
			"rejected",
		},
	},
	{name: "checks not passed", score: State.checksNotPassed},
	{
		name:  "review",
		score: State.reviewGrade,
		words: []string{"an independent pass", "a pass that is not independent", "blocked", "none"},
	},
	{name: "blockers", score: func(s State) int { return s.findingCount(true) }},
	{name: "assurance", score: State.assuranceGrade, words: assuranceOrder},
	{name: "flags on the tests", score: func(s State) int { return s.flagCount(true) }},
	{name: "other flags", score: func(s State) int { return s.flagCount(false) }},
	{
		name:  "new tests",
		score: State.proofGrade,
		words: []string{"fail on the base", "do not build on the base", "none that show anything"},
	},
	{name: "review notes", score: func(s State) int { return s.findingCount(false) }},
	{name: "changed lines", score: State.changedLines},
	{name: "calls", score: func(s State) int { return s.Spend.Calls }},
}

// Ranked returns the rivals, best first. Those that tie stay in the order in which they were named.
func (r Rivals) Ranked() []Place {
	places := make([]Place, len(r))
	for i, s := range r {
		places[i].State = s
	}
	slices.SortStableFunc(places, func(a, b Place) int {
		if c := deciding(a.State, b.State); c != nil {
			return c.score(a.State) - c.score(b.State)
		}
		return 0
	})
	for i := 1; i < len(places); i++ {
		places[i].Why = explain("behind", places[i].State, places[i-1].State)
	}
	if len(places) > 1 {
		places[0].Why = explain("ahead of", places[0].State, places[1].State)
	}
	return places
}

// deciding returns the first criterion that tells two rivals apart, or nil.
func deciding(a, b State) *criterion {
	if i := slices.IndexFunc(criteria, func(c criterion) bool { return c.score(a) != c.score(b) }); i >= 0 {
		return &criteria[i]
	}
	return nil
}

func explain(relation string, s, other State) string {
	c := deciding(s, other)
	if c == nil {
		return fmt.Sprintf("level with #%s, so in the order named", other.Run)
	}
	word := func(s State) string {
		if c.words == nil {
			return strconv.Itoa(c.score(s))
		}
		return c.words[c.score(s)]
	}
	return fmt.Sprintf("%s #%s on %s: %s against %s", relation, other.Run, c.name, word(s), word(other))
}

// firstTrue returns the index of the first condition that holds, or the number of conditions if none does.
func firstTrue(conditions ...bool) int { return slices.Index(append(conditions, true), true) }

func (s State) readiness() int {
	open := s.Status != StatusRejected
	halted := open && !s.Status.AtWork()
	return firstTrue(
		s.Status == StatusAccepted || s.Status == StatusLanded,
		s.Status == StatusReady,
		halted && s.Obstacle(true) == nil,
		s.Status.AtWork(),
		open && s.Changed(),
		open,
	)
}

func (s State) checksNotPassed() int {
	if checks := s.Checks(); checks == nil || checks.FailedSetup() != nil {
		return len(s.Terms.Checks)
	}
	regressions, redOnBase := s.RedChecks()
	return len(regressions) + len(redOnBase)
}

func (s State) reviewGrade() int {
	review := s.Review()
	passed := review != nil && len(review.Blockers()) == 0
	return firstTrue(passed && review.Independent, passed, review != nil)
}

func (s State) findingCount(blocking bool) (n int) {
	if review := s.Review(); review != nil {
		for _, finding := range review.Findings {
			if finding.Blocks() == blocking {
				n++
			}
		}
	}
	return n
}

// flagCount counts the flags about the tests if onTests is set, and otherwise the other flags.
func (s State) flagCount(onTests bool) (n int) {
	for _, flag := range s.Flags() {
		if slices.Contains(suspectFlags, flag.Code) == onTests {
			n++
		}
	}
	return n
}

func (s State) assuranceGrade() int {
	word, _ := s.Assurance()
	return slices.Index(assuranceOrder, cmp.Or(string(word), "none"))
}

func (s State) proofGrade() int {
	shown := s.newTests()
	return firstTrue(shown == proofFailed, shown == proofUnbuilt)
}

func (s State) changedLines() (n int) {
	for _, file := range s.Candidate.Files {
		n += file.Added + file.Removed
	}
	return n
}
