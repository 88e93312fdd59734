package runs

import (
	"slices"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/run"
)

// localAgent describes a profile that this machine calls, with what it gets of the user's own set-up.
func (b roster) localAgent(profile agent.Profile) (run.Agent, error) {
	one, err := b.Agent(profile)
	if err == nil || fault.Is(err, fault.AgentUnvetted) { // a failover may still choose it
		one.Profile = b.Runner.Inherit(profile)
	}
	return one, err
}

// worthNaming drops the reasons that only say that an agent is not installed.
func worthNaming(unready []*fault.Error) []*fault.Error {
	return slices.DeleteFunc(
		slices.Clone(unready),
		func(why *fault.Error) bool { return why.Code == fault.AgentMissing },
	)
}

// refuseImportCycles refuses terms in which the user's instructions for an agent import each other.
func refuseImportCycles(state run.State) error {
	for _, assignment := range state.Assignments() {
		profile := assignment.Profile
		if cycle := profile.Inherited.Cycle; cycle != "" {
			return fault.New(fault.InvalidInput, "your instructions for %s have an import cycle: %s", profile.Name, cycle).
				Then("remove that import, or put it in backticks")
		}
	}
	return nil
}
