// Package egress is a sandbox's only way out: a proxy for listed hosts, a
// broker that keeps an API key on the host, and plain forwarded ports. It
// serves listeners that the sandbox made, and listens on the host only for a
// back end that has no loopback of its own.
//
// It decides where a connection goes, not what it carries: an allowed host can
// receive any data.
package egress

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox"
)

// maxDenied bounds the record of denials, which a sandboxed program can grow.
const maxDenied = 64

// quiet discards what net/http would print about a client that went away.
var quiet = log.New(io.Discard, "", 0)

// Config says what a sandbox may reach.
type Config struct {
	// Hosts holds entries such as "example.com", "*.example.com",
	// "example.com:8443", "127.0.0.1:8080" and "mirror.example+private".
	Hosts []string
	// Unlisted, if set, decides on a public host that is not among Hosts, and may
	// block until ctx ends. It is given the name, with any port but 80 and 443.
	Unlisted func(ctx context.Context, host string) bool
	// Host is the user's environment, for their proxy and CA settings.
	Host proc.Env
	// Broker may be nil. Its upstream need not be among Hosts.
	Broker *Broker
}

// A Gateway serves one Config, to any number of sandboxes.
type Gateway struct {
	allowed  allowlist
	unlisted func(context.Context, string) bool
	network  *network
	broker   *broker
	services []sandbox.Port
	exposed  exposure

	mu     sync.Mutex
	denied []string
}

// New checks c. It opens no connection.
func New(c Config) (*Gateway, error) {
	g := &Gateway{unlisted: c.Unlisted, network: newNetwork(c.Host)}
	for _, pattern := range c.Hosts {
		r, err := netaddr.ParseRule(pattern)
		if err != nil {
			return nil, err
		}
		g.allowed = append(g.allowed, r)
		// Clients bypass a proxy for the loopback, so the port itself must exist inside.
		taken := slices.ContainsFunc(g.services, func(p sandbox.Port) bool { return p.Number == r.Port })
		if r.Loopback() && !taken {
			service, err := Service(r.String())
			if err != nil {
				return nil, err
			}
			g.services = append(g.services, service)
		}
	}
	if c.Broker != nil {
		var err error
		g.broker, err = newBroker(*c.Broker, g.network)
		if err != nil {
			return nil, err
		}
	}
	return g, nil
}

// Ports are the listeners to make inside: the proxy, the broker if there is
// one, and each listed port of the host's loopback.
func (g *Gateway) Ports() []sandbox.Port {
	ports := []sandbox.Port{{Number: netaddr.ProxyPort, Serve: g.serveProxy, Listener: g.exposed.proxy}}
	if g.broker != nil {
		port := sandbox.Port{Number: netaddr.BrokerPort, Serve: g.broker.serve, Listener: g.exposed.broker}
		ports = append(ports, port)
	}
	return append(ports, g.services...)
}

// Env holds the NAME=value pairs that point clients at the proxy.
func (g *Gateway) Env() []string {
	proxy := g.proxyURL()
	return []string{
		"HTTP_PROXY=" + proxy, "http_proxy=" + proxy,
		"HTTPS_PROXY=" + proxy, "https_proxy=" + proxy,
		"NO_PROXY=" + direct, "no_proxy=" + direct,
		"NODE_USE_ENV_PROXY=1",
		"YARN_HTTP_PROXY=" + proxy, "YARN_HTTPS_PROXY=" + proxy,
	}
}

// BaseURL is what a program inside is given in place of the broker's upstream.
// It is "" without a broker.
func (g *Gateway) BaseURL() string {
	if g.broker == nil {
		return ""
	}
	return insideURL(portOf(g.exposed.broker, netaddr.BrokerPort)) + g.broker.upstream.EscapedPath()
}

// Denied lists the first destinations that were refused, each once, as
// host:port. Only valid names and addresses appear, so they are safe to print.
func (g *Gateway) Denied() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.denied)
}

func (g *Gateway) recordDenial(to netaddr.Endpoint) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.denied) < maxDenied && !slices.Contains(g.denied, to.String()) {
		g.denied = append(g.denied, to.String())
	}
}

// Service forwards plain TCP from the sandbox's loopback to address, which is
// host:port as the host sees it. The port number is the same inside.
func Service(address string) (sandbox.Port, error) {
	to, err := netaddr.ParseService(address)
	if err != nil {
		return sandbox.Port{}, err
	}
	return sandbox.Port{
		Number: to.Port,
		Direct: to.Loopback(),
		Serve: func(ctx context.Context, listener net.Listener) {
			forward(ctx, listener, to)
		},
	}, nil
}

func insideURL(port int) string { return "http://127.0.0.1:" + strconv.Itoa(port) }

// serveHTTP answers on listener until ctx ends, which also ends every request.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.HandlerFunc) {
	server := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          quiet,
	}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { server.Close() })()
	_ = server.Serve(listener) // only ever reports that the listener is gone
}
