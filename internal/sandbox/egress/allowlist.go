package egress

import (
	"net/netip"
	"slices"

	"github.com/landrail/landrail/internal/base/netaddr"
)

type allowlist []netaddr.Rule

func (l allowlist) lists(to netaddr.Endpoint) bool {
	return slices.ContainsFunc(l, func(r netaddr.Rule) bool { return r.Matches(to) })
}

// permits reports whether the listed destination to may be reached at addr.
func (l allowlist) permits(to netaddr.Endpoint, addr netip.Addr) bool {
	class := classify(addr)
	return class == public || slices.ContainsFunc(l, func(r netaddr.Rule) bool {
		named := r.CoversPort(to.Port) && slices.Contains(r.Addresses(), addr.Unmap())
		return named || class == private && r.Private && r.Matches(to)
	})
}
