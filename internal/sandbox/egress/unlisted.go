package egress

import (
	"context"
	"slices"
	"strings"
)

// localDomains are set aside for a machine's or a site's own names. The user's
// proxy may resolve them where we cannot, so their addresses prove nothing.
var localDomains = []string{".localhost", ".localdomain", ".local", ".internal", ".home.arpa"}

// AnyPublicHost is the Config.Unlisted of a sandbox that has no host list. Loopback,
// private and link-local addresses stay refused, by name and after resolving.
func AnyPublicHost(context.Context, string) bool { return true }

// admit decides on a destination before its name reaches a resolver or the
// user's proxy. Its addresses are still to be checked.
func (g *Gateway) admit(ctx context.Context, to endpoint) error {
	switch {
	case g.allowed.lists(to):
		return nil
	case g.unlisted == nil:
		return denial("it is not on the host list. The user can add it under `network` in landrail's configuration")
	case !to.mayBePublic():
		return denial("it is not a public host. The user can add it under `network` in landrail's configuration")
	case !g.unlisted(ctx, to.entry()):
		return denial("it is not on the host list, and the user has not allowed it")
	}
	return nil
}

func (e endpoint) mayBePublic() bool {
	if addresses := e.addresses(); addresses != nil {
		return classify(addresses[0]) == public
	}
	return strings.Contains(e.host, ".") &&
		!slices.ContainsFunc(localDomains, func(domain string) bool { return strings.HasSuffix(e.host, domain) })
}

// entry is the host-list entry that would allow e.
func (e endpoint) entry() string {
	if (rule{}).coversPort(e.port) {
		return e.host
	}
	return e.String()
}
