package ingress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/landrail/landrail/internal/base/peer"
	"github.com/landrail/landrail/internal/sandbox"
)

const (
	headerTimeout = 30 * time.Second
	// idleConnections is what a browser keeps open to one server.
	idleConnections = 6
)

// A door is an HTTP proxy from one port of the host's loopback to one port in the sandbox.
type door struct {
	host    string // the Host that it answers to in a browser, with the host's port
	plain   string // the Host that it answers to for the user's scripts
	port    uint16 // in the sandbox
	servers sandbox.Servers
	proxy   *httputil.ReverseProxy
	close   func()
}

func openDoor(ctx context.Context, name string, servers sandbox.Servers, port uint16) (*door, error) {
	listeners, number, err := listenOnLoopback()
	if err != nil {
		return nil, err
	}
	d := &door{
		host:    net.JoinHostPort(name, number),
		plain:   net.JoinHostPort(plainHost, number),
		port:    port,
		servers: servers,
	}
	quiet := log.New(io.Discard, "", 0)
	transport := &http.Transport{DialContext: d.dial, DisableCompression: true, MaxIdleConnsPerHost: idleConnections}
	d.proxy = &httputil.ReverseProxy{
		Rewrite: d.rewrite, ModifyResponse: d.adapt, ErrorHandler: d.explain,
		Transport: transport, FlushInterval: -1, ErrorLog: quiet,
	}
	// Closing a server leaves its WebSockets open. They end with their requests' context.
	ctx, cancel := context.WithCancel(ctx)
	server := &http.Server{
		Handler: d, ReadHeaderTimeout: headerTimeout, ErrorLog: quiet,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	d.close = func() {
		cancel()
		server.Close()
		transport.CloseIdleConnections()
	}
	for _, listener := range listeners {
		go func() { _ = server.Serve(listener) }() // it returns when the door closes
	}
	return d, nil
}

// listenOnLoopback takes one port for both IPv4 and IPv6. A browser tries ::1 first, so
// whoever else listened there would get its requests.
func listenOnLoopback() (listeners []net.Listener, port string, err error) {
	const attempts = 20
	for range attempts {
		var four, six net.Listener
		if four, err = net.Listen("tcp4", "127.0.0.1:0"); err != nil {
			return nil, "", err
		}
		port = strconv.Itoa(four.Addr().(*net.TCPAddr).Port)
		if six, err = net.Listen("tcp6", "[::1]:"+port); err == nil {
			return []net.Listener{four, six}, port, nil
		} else if !errors.Is(err, syscall.EADDRINUSE) { // the machine has no IPv6
			return []net.Listener{four}, port, nil
		}
		four.Close()
	}
	return nil, "", err
}

func (d *door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	plain := strings.EqualFold(r.Host, d.plain) && !peer.IsAnotherUser(r)
	switch {
	case strings.EqualFold(r.Host, d.host), plain && !peer.IsBrowser(r):
		d.proxy.ServeHTTP(w, r)
	case plain && r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Site") == "none": // the person, and no page
		http.Redirect(w, r, "http://"+d.host+r.URL.RequestURI(), http.StatusSeeOther)
	default:
		http.Error(w, "Paste the address that landrail gave you for this server into the address bar.",
			http.StatusMisdirectedRequest)
	}
}

// dial asks where the server listens now. On a back end with no network of its own,
// another program may have taken the port since.
func (d *door) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	listening, err := d.servers.Listening(ctx)
	if err != nil {
		return nil, err
	}
	err = errors.New("nothing listens there")
	for _, at := range listening {
		if at.Port() != d.port {
			continue
		}
		for _, address := range reachableAs(at.Addr()) {
			var conn net.Conn
			if conn, err = d.servers.DialLoopback(netip.AddrPortFrom(address, d.port)); err == nil {
				return conn, nil
			}
		}
	}
	return nil, err
}

// reachableAs returns the addresses at which to try a socket that is bound to address.
func reachableAs(address netip.Addr) []netip.Addr {
	four := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	switch {
	case !address.IsUnspecified():
		return []netip.Addr{address}
	case address.Is4():
		return []netip.Addr{four}
	}
	return []netip.Addr{netip.IPv6Loopback(), four}
}

// rewrite keeps the browser's Host, so that the links and the checks of Origin that a server derives from it hold.
func (d *door) rewrite(r *httputil.ProxyRequest) {
	r.Out.URL.Scheme, r.Out.URL.Host, r.Out.URL.RawQuery = "http", r.In.Host, r.In.URL.RawQuery
	// The page that linked here may be the review page, whose address is not the server's to know.
	if from, err := url.Parse(r.In.Referer()); err != nil || from.Hostname() != r.Out.URL.Hostname() {
		r.Out.Header.Del("Referer")
	}
}

// adapt keeps cookies to the door's own name, and follows a server that redirects to its address in the sandbox.
func (d *door) adapt(response *http.Response) error {
	cookies := response.Header["Set-Cookie"]
	for i, cookie := range cookies {
		pair, attributes, _ := strings.Cut(cookie, ";")
		kept := slices.DeleteFunc(strings.Split(attributes, ";"), func(attribute string) bool {
			name, _, _ := strings.Cut(attribute, "=")
			return attribute == "" || strings.EqualFold(strings.TrimSpace(name), "domain")
		})
		cookies[i] = strings.Join(append([]string{pair}, kept...), ";")
	}
	to, err := url.Parse(response.Header.Get("Location"))
	if err == nil && to.Scheme == "http" && to.Port() == strconv.Itoa(int(d.port)) &&
		sandbox.LoopbackAddresses(to.Hostname()) != nil {
		to.Host = response.Request.Host
		response.Header.Set("Location", to.String())
	}
	return nil
}

func (d *door) explain(w http.ResponseWriter, _ *http.Request, err error) {
	const format = "The program did not answer in plain HTTP on its port %d (%v).\n" +
		"If it is restarting, load this page again. Otherwise, look at its output."
	http.Error(w, fmt.Sprintf(format, d.port, err), http.StatusBadGateway)
}
