package egress

import (
	"crypto/tls"
	"net/http"
	"net/url"

	"github.com/landrail/landrail/internal/base/proc"
)

// Outbound carries landrail's own requests, through the user's proxy and with
// the user's certificate authorities. Loopback is never proxied.
func Outbound(host proc.Env) *http.Transport {
	n := newNetwork(host)
	return &http.Transport{
		Proxy:             func(r *http.Request) (*url.URL, error) { return n.proxyFor(r.URL) },
		DialContext:       n.dial,
		TLSClientConfig:   &tls.Config{RootCAs: n.roots()},
		DisableKeepAlives: true,
	}
}
