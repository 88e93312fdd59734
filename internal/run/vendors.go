package run

import "github.com/landrail/landrail/internal/agent"

// OneVendor reports whether at most one vendor is known among the agents, so that none can review independently.
func OneVendor(agents []Agent) bool {
	var vendors []string
	for _, one := range agents {
		vendors = union(vendors, one.Profile.Vendor)
	}
	return len(without(vendors, agent.UnknownVendor)) <= 1
}

// hadOtherVendor reports whether a second vendor was ready when the run started, or has joined it since.
func (r Roles) hadOtherVendor() bool { return !r.SoleVendor || !OneVendor(r.Agents) }
