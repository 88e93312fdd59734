package egress

import (
	"net/netip"
	"slices"
)

// A class says what it takes to reach an address.
type class int

const (
	// public needs only a listed name.
	public class = iota
	// private is a company's or a home's network.
	private
	// reserved is this machine, its link, its cloud's metadata service, or no
	// single host at all. Only the address itself in the list opens it.
	reserved
)

var (
	privateRanges = prefixes(
		"100.64.0.0/10",  // carrier-grade NAT, and overlay networks
		"fec0::/10",      // site-local
		"64:ff9b:1::/48", // a site's own NAT64
	)
	reservedRanges = prefixes(
		"0.0.0.0/8", "192.0.0.0/24", "240.0.0.0/4", "::/96",
		// Metadata services that are not link-local.
		"100.100.100.200/32", "168.63.129.16/32", "fd00:ec2::/32", "fd20:ce::254/128",
	)
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")
)

func classify(addr netip.Addr) class {
	addr = embedded(addr.WithZone(""))
	within := func(p netip.Prefix) bool { return p.Contains(addr) }
	switch {
	case !addr.IsGlobalUnicast() || slices.ContainsFunc(reservedRanges, within):
		return reserved
	case addr.IsPrivate() || slices.ContainsFunc(privateRanges, within):
		return private
	default:
		return public
	}
}

// embedded returns the IPv4 address that an IPv6 address leads to, or addr.
func embedded(addr netip.Addr) netip.Addr {
	raw := addr.As16()
	switch {
	case nat64.Contains(addr):
		return netip.AddrFrom4([4]byte(raw[12:]))
	case sixToFour.Contains(addr):
		return netip.AddrFrom4([4]byte(raw[2:6]))
	default:
		return addr.Unmap()
	}
}

func prefixes(ranges ...string) []netip.Prefix {
	out := make([]netip.Prefix, len(ranges))
	for i, r := range ranges {
		out[i] = netip.MustParsePrefix(r)
	}
	return out
}
