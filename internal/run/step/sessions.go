package step

import (
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/run/sessions"
)

// sessionStore returns where the pending call's session is kept, or nil if it keeps none.
//
// Whoever gives a verdict starts afresh each time, so that it judges what is there now, and so that nothing
// which one candidate's tests did in its sandbox reaches the next verdict. A sealed run may leave no
// conversation in the clear, and a team's worker keeps nothing between steps.
func (p *Performer) sessionStore(state run.State) runner.SessionStore {
	step := state.Pending
	judges := step.Kind == run.Review || step.Kind == run.Advise || step.Kind == run.Examine
	if judges || state.Terms.Sealed || p.deps.NoCheckout {
		return nil
	}
	return sessions.Store{
		RunDir:   p.deps.Logs,
		Role:     step.Role(),
		Profile:  state.Terms.Roles.Agent(step.Agent).Profile,
		Requests: state.Notes,
	}
}
