package run

import "github.com/landrail/landrail/internal/base/fault"

// Stacked reports whether the run's base is a candidate of the run below it, and not a commit's tree.
func (s State) Stacked() bool { return s.Terms.Base.Stacked }

// StandsOn reports whether the run was checked on the candidate that lower has now.
func (s State) StandsOn(lower State) bool { return s.Terms.Base.Tree == lower.Candidate.Tree }

// MayLandAbove refuses to land a run of a stack before lower, the run that its terms name in On.
// Once lower has landed, the run's own change is what lies between its base's tree and its candidate.
func (s State) MayLandAbove(lower State) *fault.Error {
	switch lower.Status {
	case StatusLanded:
		return nil
	case StatusRejected:
		return s.LowerRejected()
	}
	const format = "run %s stands on run %s, which must land first and is %s"
	return fault.New(fault.WrongState, format, s.Run, lower.Run, lower.Status).ThenDo(fault.VerbStatus.On(lower.Run))
}

// LowerRejected explains why a run cannot land while the one below it is rejected.
func (s State) LowerRejected() *fault.Error {
	const format = "run %s stands on run %s, which was rejected; take that back, or reject run %[1]s too"
	return fault.New(fault.PredecessorEnded, format, s.Run, s.Terms.On).ThenDo(fault.VerbRestore.On(s.Terms.On))
}
