package runs

import (
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

// RequireShown refuses a request on a run that no longer has the stamp that was on screen. "" is not compared.
func RequireShown(state run.State, stamp string) error {
	if stamp == "" || state.Stamp() == stamp {
		return nil
	}
	return fault.New(fault.WrongState,
		"run %s was decided elsewhere or has changed since it was shown to you, so your answer was not used; "+
			"it is now %s", state.Run, state.Status).
		ThenDo(fault.VerbStatus.On(state.Run))
}
