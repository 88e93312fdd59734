package sandbox

import (
	"net"
	"net/netip"
	"strings"

	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// Hostname is the machine's name in a sandbox that has a network of its own.
const Hostname = launcher.Hostname

// A Loopback reaches the servers that a sandbox's own programs have started. The listener
// that a Port's Serve is given is one, where the sandbox has a network of its own.
type Loopback interface {
	DialLoopback(to netip.AddrPort) (net.Conn, error)
}

// LoopbackAddresses returns what a host stands for in a sandbox, or nil if it is not the sandbox itself.
func LoopbackAddresses(host string) []netip.Addr {
	if address, err := netip.ParseAddr(host); err == nil && (address.IsLoopback() || address.IsUnspecified()) {
		return []netip.Addr{address}
	}
	if host == Hostname || host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	return nil
}
