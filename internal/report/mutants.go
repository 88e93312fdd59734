package report

import (
	"fmt"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/run"
)

// mutantsOutcome describes a step that broke changed lines. The tests ought to catch each.
func mutantsOutcome(e run.Mutated) Outcome {
	count := map[check.MutantOutcome]int{}
	for _, mutant := range e.Mutants {
		count[mutant.Outcome]++
	}
	caught, tried := count[check.Caught], count[check.Caught]+count[check.Survived]
	switch {
	case e.Unfinished:
		return outcome(false, "stopped before the end")
	case tried == 0:
		return Outcome{OK: true, Severity: Neutral, Detail: "nothing measured: " + e.Unmeasured}
	}
	found := outcome(true, fmt.Sprintf("the tests caught %d of %s", caught, run.Count(tried, "mutant", "mutants")))
	if caught < tried {
		found.Severity = Warning
	}
	return found
}

// AskForTests returns the command that sends the surviving mutants back to the implementer, or nil if there is none.
func (r *Report) AskForTests() *fault.Action {
	survived := slices.ContainsFunc(r.Mutants, func(m check.Mutant) bool { return m.Outcome == check.Survived })
	ended := r.State == run.StatusLanded || r.State == run.StatusRejected
	if !survived || ended || r.Kind != run.KindChange || r.State.AtWork() {
		return nil
	}
	return new(fault.VerbRevise.On(r.ID, "--tests"))
}
