package egress

import "github.com/landrail/landrail/internal/base/netaddr"

// IsLocal reports whether rawURL names this machine or one on its private network.
func IsLocal(rawURL string) bool {
	to, _, err := netaddr.ParseURL(rawURL)
	return err == nil && onLocalNetwork(to)
}
