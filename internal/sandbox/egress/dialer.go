package egress

import (
	"errors"
	"net"
	"net/netip"
	"syscall"

	"github.com/landrail/landrail/internal/base/netaddr"
)

var errPagePort = errors.New("that port is kept for landrail web, which no sandbox may reach")

// newDialer returns the dialer of every connection that is made for a sandbox.
// It looks at the address that a name has resolved to, so no name leads to the review page.
func newDialer() *net.Dialer {
	return &net.Dialer{Timeout: connectTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err == nil && netaddr.LeadsToPage(to) {
			return errPagePort
		}
		return err
	}}
}
