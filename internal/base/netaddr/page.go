package netaddr

import "net/netip"

// `landrail web` listens on one of these ports of the host's loopback, and no sandbox is ever connected to them.
// A fixed range also covers a server that starts after a sandbox, and one that has another state folder.
// No system picks a free port from this range.
const (
	FirstPagePort = 24944
	PagePorts     = 128
)

// IsPagePort reports whether `landrail web` may listen on a port.
func IsPagePort(port int) bool { return FirstPagePort <= port && port < FirstPagePort+PagePorts }

// LeadsToPage reports whether a connection to an address could reach `landrail web`.
// A connection to the unspecified address goes to the loopback.
func LeadsToPage(to netip.AddrPort) bool {
	address := to.Addr().WithZone("").Unmap()
	return IsPagePort(int(to.Port())) && (address.IsLoopback() || address.IsUnspecified())
}
