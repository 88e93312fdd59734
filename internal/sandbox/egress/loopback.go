package egress

import (
	"net"
	"net/netip"

	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/sandbox"
)

// direct lists the hosts for which clients need no proxy. No list can name all of the loopback
// for every client, and some refuse a whole list that has an address in brackets.
const direct = "127.0.0.1,localhost,::1,0.0.0.0," + sandbox.Hostname

// ownServer connects to a server inside the sandbox, for a client that has asked the proxy
// for one. It returns nil if to is no such server. It never connects to the host's loopback.
func (g *Gateway) ownServer(listener net.Listener, to netaddr.Endpoint) net.Conn {
	inside, ok := listener.(sandbox.Loopback)
	if !ok || g.allowed.lists(to) || to.Port == netaddr.ProxyPort {
		return nil
	}
	for _, address := range sandbox.LoopbackAddresses(to.Host) {
		if conn, err := inside.DialLoopback(netip.AddrPortFrom(address, uint16(to.Port))); err == nil {
			return conn
		}
	}
	return nil
}
