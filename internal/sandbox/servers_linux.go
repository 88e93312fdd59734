package sandbox

import (
	"context"
	"errors"
	"net/netip"
	"slices"

	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// innerServers are those of a sandbox that has a network of its own.
type innerServers struct {
	*loopback
	ours []Port
}

// Listening reads the kernel's tables of the sandbox's network, which the launcher opens.
func (s innerServers) Listening(context.Context) (addresses []netip.AddrPort, err error) {
	for _, request := range []byte{launcher.OpenIPv4Table, launcher.OpenIPv6Table} {
		s.mu.Lock()
		_, _ = s.control.Write([]byte{request}) // if the launcher is dead, nothing is received
		opened, _ := receive(s.control, 1)
		s.mu.Unlock()
		if len(opened) == 0 && request == launcher.OpenIPv4Table {
			return nil, errors.New("the sandbox gave no list of its sockets")
		} else if len(opened) == 0 { // the kernel has no IPv6
			continue
		}
		for _, socket := range readListening(opened[0]) {
			if !slices.ContainsFunc(s.ours, func(p Port) bool { return p.Number == int(socket.address.Port()) }) {
				addresses = append(addresses, socket.address)
			}
		}
		opened[0].Close()
	}
	return addresses, nil
}
