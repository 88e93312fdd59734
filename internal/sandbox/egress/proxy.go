package egress

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"time"

	"github.com/landrail/landrail/internal/base/netaddr"
)

// chainedLookupTimeout is short because a network that has a proxy often has
// no resolver for outside names.
const chainedLookupTimeout = 2 * time.Second

// A denial is the reason why the rules refuse a destination.
type denial string

func (d denial) Error() string { return string(d) }

func (g *Gateway) serveProxy(ctx context.Context, listener net.Listener) {
	serveHTTP(ctx, listener, func(w http.ResponseWriter, r *http.Request) {
		if !g.exposed.admitsToProxy(r) {
			w.Header().Set("Proxy-Authenticate", `Basic realm="landrail"`)
			http.Error(w, "landrail: this proxy needs the password in HTTPS_PROXY", http.StatusProxyAuthRequired)
			return
		}
		target := r.URL
		if r.Method == http.MethodConnect {
			target = &url.URL{Scheme: "https", Host: r.URL.Host}
		}
		to, err := netaddr.EndpointOf(target)
		if err != nil {
			http.Error(w, "landrail: this proxy takes CONNECT and absolute URLs: "+err.Error(), http.StatusBadRequest)
			return
		}
		way := route{to: to, opened: g.ownServer(listener, to)}
		if way.opened != nil {
			defer way.opened.Close()
		} else {
			way, err = g.route(ctx, target.Scheme, to)
		}
		if reason, denied := errors.AsType[denial](err); denied {
			g.recordDenial(to)
			http.Error(w, fmt.Sprintf("landrail: the sandbox may not reach %s: %s", to, reason), http.StatusForbidden)
			return
		}
		switch {
		case err != nil:
			unreachable(w, to, err)
		case r.Method == http.MethodConnect:
			g.tunnel(ctx, w, way)
		default:
			g.relay(w, r, way)
		}
	})
}

// route applies the rules. Admission comes first, so that a refused name
// reaches neither a resolver nor the user's proxy.
func (g *Gateway) route(ctx context.Context, scheme string, to netaddr.Endpoint) (route, error) {
	if err := g.admit(ctx, to); err != nil {
		return route{}, err
	}
	via, err := g.network.proxyFor(&url.URL{Scheme: scheme, Host: to.String()})
	if err != nil {
		return route{}, err
	}
	found := to.Addresses()
	if found == nil {
		limit := connectTimeout
		if via != nil {
			limit = chainedLookupTimeout
		}
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		if found, err = g.network.lookup(ctx, "ip", to.Host); err != nil && via == nil {
			return route{}, err
		}
	}
	way := route{to: to, proxy: via}
	var refused netip.Addr
	for _, addr := range found {
		if g.allowed.permits(to, addr) {
			way.addresses = append(way.addresses, addr.Unmap())
		} else {
			refused = addr.Unmap()
		}
	}
	// The user's proxy picks an address itself, so there every one must pass.
	if refused.IsValid() && (via != nil || len(way.addresses) == 0) {
		return route{}, addressDenial(to, refused)
	}
	return way, nil
}

func addressDenial(to netaddr.Endpoint, addr netip.Addr) denial {
	if classify(addr) == private {
		const format = "it resolves to the private address %s. The user can list it as %s%s"
		return denial(fmt.Sprintf(format, addr, to, netaddr.PrivateSuffix))
	}
	return denial(fmt.Sprintf("it resolves to the local or reserved address %s, which is not on the host list", addr))
}

// tunnel answers a CONNECT. It takes the sandbox's ctx, because the request's
// own ends as soon as the client has finished writing.
func (g *Gateway) tunnel(ctx context.Context, w http.ResponseWriter, way route) {
	outside, err := g.network.connect(ctx, way)
	if err != nil {
		unreachable(w, way.to, err)
		return
	}
	defer outside.Close()
	inside, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer inside.Close()
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	if _, err := io.WriteString(inside, "HTTP/1.1 200 OK\r\n\r\n"); err == nil {
		splice(ctx, bufferedConn{Conn: inside, reader: io.MultiReader(bytes.NewReader(early), inside)}, outside)
	}
}

// relay passes on a request with an absolute URL. A redirect goes back to the
// client, whose next request is checked like any other.
func (g *Gateway) relay(w http.ResponseWriter, r *http.Request, way route) {
	stream(w, r, way.to, &httputil.ReverseProxy{
		Transport: g.network.transport(way, r.URL.Scheme),
		Rewrite:   func(p *httputil.ProxyRequest) { p.Out.URL.RawQuery = p.In.URL.RawQuery },
		ModifyResponse: func(response *http.Response) error {
			if response.StatusCode == http.StatusProxyAuthRequired {
				return errors.New("your proxy refused its credentials")
			}
			return nil
		},
	})
}

// stream runs proxy with no buffering in either direction.
func stream(w http.ResponseWriter, r *http.Request, to netaddr.Endpoint, proxy *httputil.ReverseProxy) {
	proxy.FlushInterval = -1
	proxy.ErrorLog = quiet
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) { unreachable(w, to, err) }
	// Otherwise the first byte of an early answer closes the request's body,
	// and the transport, still reading it, drops the connection.
	_ = http.NewResponseController(w).EnableFullDuplex() // HTTP/1 always supports it
	defer r.Body.Close()
	proxy.ServeHTTP(w, r)
}

func unreachable(w http.ResponseWriter, to netaddr.Endpoint, err error) {
	http.Error(w, fmt.Sprintf("landrail: cannot reach %s: %v", to, err), http.StatusBadGateway)
}
