package egress

import (
	"context"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/netaddr"
)

// localDomains are set aside for a machine's or a site's own names. The user's
// proxy may resolve them where we cannot, so their addresses prove nothing.
var localDomains = []string{".localhost", ".localdomain", ".local", ".internal", ".home.arpa"}

// AnyPublicHost is the Config.Unlisted of a sandbox that has no host list. Loopback,
// private and link-local addresses stay refused, by name and after resolving.
func AnyPublicHost(context.Context, string) bool { return true }

// admit decides on a destination before its name reaches a resolver or the
// user's proxy. Its addresses are still to be checked.
func (g *Gateway) admit(ctx context.Context, to netaddr.Endpoint) error {
	switch {
	case g.allowed.lists(to):
		return nil
	case g.unlisted == nil:
		return denial("it is not on the host list. The user can add it under `network` in landrail's configuration")
	case !mayBePublic(to):
		return denial("it is not a public host. The user can add it under `network` in landrail's configuration")
	case !g.unlisted(ctx, listEntry(to)):
		return denial("it is not on the host list, and the user has not allowed it")
	}
	return nil
}

func mayBePublic(e netaddr.Endpoint) bool {
	if addresses := e.Addresses(); addresses != nil {
		return classify(addresses[0]) == public
	}
	return strings.Contains(e.Host, ".") &&
		!slices.ContainsFunc(localDomains, func(domain string) bool { return strings.HasSuffix(e.Host, domain) })
}

// listEntry returns the host-list entry that would allow e.
func listEntry(e netaddr.Endpoint) string {
	if (netaddr.Rule{}).CoversPort(e.Port) {
		return e.Host
	}
	return e.String()
}
