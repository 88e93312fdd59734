package runs

import (
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/app/state"
	"github.com/landrail/landrail/internal/run/step"
)

// takeServers refuses a draft whose agents name MCP servers that cannot be used, and says which they have.
// A fallback's servers are read when its turn comes.
func (svc *Service) takeServers(draft *Draft, agents *state.AgentSet) error {
	seen := map[string]bool{}
	for _, part := range draft.State().Assignments() {
		// The terms of a team's run do not have the whole profile.
		profile, err := agents.Profile(part.Profile.Name)
		if err != nil || seen[profile.Name] {
			continue
		}
		seen[profile.Name] = true
		servers, err := step.MCPServers(svc.Env(), draft.Terms, profile)
		if err != nil {
			return err
		}
		for _, server := range servers {
			agents.Secrets.AddGuessed(server.Secrets()...)
		}
		if len(servers) > 0 {
			draft.Notices = append(draft.Notices, fmt.Sprintf("%s can call your MCP servers, outside the sandbox: %s",
				profile.Name, strings.Join(profile.MCP, ", ")))
		}
	}
	return nil
}
