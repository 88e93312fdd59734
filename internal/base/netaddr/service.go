package netaddr

import (
	"net/netip"
	"slices"

	"github.com/landrail/landrail/internal/base/fault"
)

// These are the ports that landrail serves inside a sandbox. They lie above the
// range that Linux hands to a program which asks for any free port.
const (
	// ProxyPort is the proxy for listed hosts.
	ProxyPort = 61873
	// BrokerPort is the broker, which adds an API key to an agent's requests.
	BrokerPort = 61874
	// BridgePort is where an agent finds the tools of its call.
	BridgePort = 61875
)

// ParseService parses the host and port of a service that a sandbox may reach.
// The port is the same inside, so it must not be one of landrail's own.
func ParseService(address string) (Endpoint, error) {
	to, err := ParseEndpoint(address)
	if err != nil || to.Port == 0 {
		return Endpoint{}, fault.New(fault.InvalidConfig, "service %q is not a host and a port", address).
			Then("write it like 127.0.0.1:5432")
	}
	if to.Port == ProxyPort || to.Port == BrokerPort || to.Port == BridgePort {
		const format = "service %q: landrail uses that port inside the sandbox"
		return Endpoint{}, fault.New(fault.InvalidConfig, format, address).Then("move the service to another port")
	}
	leadsToPage := func(address netip.Addr) bool { return LeadsToPage(netip.AddrPortFrom(address, uint16(to.Port))) }
	if slices.ContainsFunc(to.Addresses(), leadsToPage) {
		const format = "service %q: the ports %d to %d are kept for landrail web, which no sandbox may reach"
		return Endpoint{}, fault.New(fault.InvalidConfig, format, address, FirstPagePort, FirstPagePort+PagePorts-1).
			Then("move the service to another port")
	}
	return to, nil
}
