package run

import "github.com/landrail/landrail/internal/base/fault"

// OverLimit is the fault of a step whose sandbox passed a limit. The limits are not among the
// run's terms, so a resumed run has those of the user's configuration at that time.
func (s State) OverLimit(what string) *fault.Error {
	return fault.New(fault.ResourceLimit, "%s, and resume; any edits are kept", what).
		ThenDo(fault.VerbResume.On(s.Run))
}
