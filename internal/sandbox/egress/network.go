package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"

	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/proc"
)

const (
	connectTimeout = 30 * time.Second
	// attemptTimeout is what one address gets while others remain to be tried.
	attemptTimeout = 3 * time.Second
)

// CAFileVariables name the variables that point at a file of certificate
// authorities which the user trusts.
var CAFileVariables = []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

func (d dialFunc) Dial(network, address string) (net.Conn, error) {
	return d(context.Background(), network, address)
}

func (d dialFunc) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return d(ctx, network, address)
}

// network is the outside world as the user's settings describe it.
type network struct {
	lookup   func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial     dialFunc
	proxyFor func(*url.URL) (*url.URL, error)
	roots    func() *x509.CertPool
}

func newNetwork(host proc.Env) *network {
	settings := httpproxy.Config{
		HTTPProxy:  cmp.Or(host.Get("HTTP_PROXY"), host.Get("http_proxy")),
		HTTPSProxy: cmp.Or(host.Get("HTTPS_PROXY"), host.Get("https_proxy")),
		NoProxy:    cmp.Or(host.Get("NO_PROXY"), host.Get("no_proxy")),
	}
	return &network{
		lookup:   net.DefaultResolver.LookupNetIP,
		dial:     newDialer().DialContext,
		proxyFor: settings.ProxyFunc(),
		roots:    sync.OnceValue(func() *x509.CertPool { return loadRoots(host) }),
	}
}

// loadRoots adds the user's authorities to the system's. A file that cannot be
// read adds none, which shows as an untrusted certificate if it mattered.
func loadRoots(host proc.Env) *x509.CertPool {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	var files []string
	for _, name := range CAFileVariables {
		files = append(files, host.Get(name))
	}
	for _, dir := range filepath.SplitList(host.Get("SSL_CERT_DIR")) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	for _, file := range files {
		if pem, err := os.ReadFile(file); err == nil {
			pool.AppendCertsFromPEM(pem)
		}
	}
	return pool
}

// A route is how a destination that passed the checks is reached.
type route struct {
	to        netaddr.Endpoint
	proxy     *url.URL     // the user's own, or nil
	addresses []netip.Addr // the checked ones, for a direct connection
	opened    net.Conn     // to a server inside the sandbox, or nil
}

// transport sends one request along r.
func (n *network) transport(r route, scheme string) *http.Transport {
	t := &http.Transport{
		Proxy:               http.ProxyURL(r.proxy),
		DialContext:         n.dial,
		TLSHandshakeTimeout: connectTimeout,
		DisableKeepAlives:   true,
		DisableCompression:  true,
	}
	if r.proxy == nil {
		t.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return n.connect(ctx, r) }
	}
	if scheme == "https" || r.proxy != nil && r.proxy.Scheme == "https" {
		t.TLSClientConfig = &tls.Config{RootCAs: n.roots()}
	}
	return t
}

// connect opens a stream along r. It never resolves r's name again, so an
// answer that changes after the check has no effect.
func (n *network) connect(ctx context.Context, r route) (net.Conn, error) {
	if r.opened != nil {
		return r.opened, nil
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if r.proxy != nil {
		conn, err := n.tunnel(ctx, r.proxy, r.to)
		if err != nil {
			return nil, fmt.Errorf("your proxy %s: %w", r.proxy.Host, err)
		}
		return conn, nil
	}
	var failures []error
	for i, addr := range r.addresses {
		limit := attemptTimeout
		if i == len(r.addresses)-1 {
			limit = connectTimeout
		}
		attempt, cancel := context.WithTimeout(ctx, limit)
		conn, err := n.dial(attempt, "tcp", netip.AddrPortFrom(addr, uint16(r.to.Port)).String())
		cancel()
		if err == nil {
			return conn, nil
		}
		failures = append(failures, err)
	}
	return nil, errors.Join(failures...)
}

// tunnel asks the user's proxy for a stream to a destination, by name.
func (n *network) tunnel(ctx context.Context, via *url.URL, to netaddr.Endpoint) (net.Conn, error) {
	port, speaksHTTP := netaddr.DefaultPort(via.Scheme)
	if !speaksHTTP {
		socks, err := proxy.FromURL(via, n.dial)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", to.String())
	}
	raw, err := n.dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), port)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { raw.Close() })()
	conn := raw
	if via.Scheme == "https" {
		conn = tls.Client(raw, &tls.Config{ServerName: via.Hostname(), RootCAs: n.roots()})
	}
	reader := bufio.NewReader(conn)
	if err := requestTunnel(conn, reader, via.User, to); err != nil {
		raw.Close()
		return nil, err
	}
	return bufferedConn{Conn: conn, reader: reader}, nil
}

func requestTunnel(conn net.Conn, reader *bufio.Reader, user *url.Userinfo, to netaddr.Endpoint) error {
	request := &http.Request{
		Method: http.MethodConnect,
		URL:    &url.URL{Opaque: to.String()},
		Host:   to.String(),
		Header: http.Header{},
	}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set(
			"Proxy-Authorization",
			"Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)),
		)
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(reader, request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
