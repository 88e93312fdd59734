package egress

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

func TestOnlyListedHostsAreReached(t *testing.T) {
	t.Parallel()
	origin := mock(t, hello)
	w := &world{
		names:  map[string][]string{"listed.test": {"203.0.113.7"}, "other.test": {"203.0.113.7"}},
		routes: map[string]string{"203.0.113.7:80": origin, "203.0.113.7:443": origin},
	}
	g := w.gateway(t, Config{Hosts: []string{"listed.test"}})
	proxy, _ := serve(t, g.Ports()[0])
	for _, c := range []struct {
		method, target string
		status         int
		body           string
	}{
		{"GET", "http://listed.test/a%2Fb?x=1;y", 200, "hello listed.test/a%2Fb?x=1;y"},
		{"CONNECT", "listed.test:443", 200, "/inner"},
		{"GET", "http://other.test/", 403, "may not reach other.test:80: it is not on the host list"},
		{"GET", "http://listed.test@OTHER.test/", 403, "other.test:80"},
		{"CONNECT", "listed.test:22", 403, "listed.test:22"},
		{"CONNECT", "203.0.113.7:443", 403, "203.0.113.7:443"},
		{"GET", "/relative", 400, "absolute"},
		{"GET", "ftp://listed.test/", 400, "not an http"},
	} {
		if status, body := ask(t, proxy, c.method, c.target); status != c.status || !strings.Contains(body, c.body) {
			t.Errorf("%s %s: %d %q", c.method, c.target, status, body)
		}
	}
	if diff := cmp.Diff([]string{"other.test:80", "listed.test:22", "203.0.113.7:443"}, g.Denied()); diff != "" {
		t.Error(diff)
	}
	// One lookup a request, none for a refused name, and the checked address dialled.
	lookups, dials := w.seen()
	if diff := cmp.Diff([]string{"listed.test", "listed.test", "203.0.113.7:80", "203.0.113.7:443"}, append(lookups, dials...)); diff != "" {
		t.Error(diff)
	}
}

func TestAListedNameCannotLeadInside(t *testing.T) {
	t.Parallel()
	origin := mock(t, hello)
	for _, c := range []struct{ hosts, resolves, dialled string }{
		{"a.test:81", "127.0.0.1", ""},
		{"a.test:81", "::ffff:10.0.0.5", ""},
		{"a.test:81", "169.254.1.1", ""},
		{"a.test:81", "10.0.0.5 203.0.113.7", "203.0.113.7:81"},
		{"a.test:81+private", "10.0.0.5", "10.0.0.5:81"},
		{"*.test:81+private", "100.64.0.5", "100.64.0.5:81"},
		{"a.test:81+private", "127.0.0.1", ""},
		{"a.test:81+private", "169.254.1.1", ""},
		{"a.test:81 b.test:81+private", "10.0.0.5", ""},
		{"a.test:81 10.0.0.5:81", "10.0.0.5", "10.0.0.5:81"},
		{"a.test:81 10.0.0.5:82", "10.0.0.5", ""},
		{"a.test:81 localhost:81", "::ffff:127.0.0.1", "127.0.0.1:81"},
	} {
		w := &world{names: map[string][]string{"a.test": strings.Fields(c.resolves)}, routes: map[string]string{c.dialled: origin}}
		g := w.gateway(t, Config{Hosts: strings.Fields(c.hosts)})
		proxy, _ := serve(t, g.Ports()[0])
		tunnel, _ := ask(t, proxy, "CONNECT", "a.test:81")
		plain, body := ask(t, proxy, "GET", "http://a.test:81/")
		want, denied := http.StatusOK, 0
		if c.dialled == "" {
			want, denied = http.StatusForbidden, 1
		}
		_, dials := w.seen()
		if tunnel != want || plain != want || len(g.Denied()) != denied || strings.Join(dials, "") != c.dialled+c.dialled {
			t.Errorf("%+v: %d, %d %q, dialled %v", c, tunnel, plain, body, dials)
		}
	}
}

func TestTheNextAddressIsTried(t *testing.T) {
	t.Parallel()
	w := &world{names: map[string][]string{"a.test": {"2001:db8::1", "203.0.113.7"}}, routes: map[string]string{"203.0.113.7:80": mock(t, hello)}}
	g := w.gateway(t, Config{Hosts: []string{"*.test"}})
	proxy, _ := serve(t, g.Ports()[0])
	if status, body := ask(t, proxy, "GET", "http://a.test/"); status != http.StatusOK {
		t.Error(status, body)
	}
	if status, body := ask(t, proxy, "GET", "http://gone.test/"); status != http.StatusBadGateway || len(g.Denied()) != 0 {
		t.Errorf("a failed lookup gave %d %q and the denials %v", status, body, g.Denied())
	}
}

func TestDenialsAreBounded(t *testing.T) {
	t.Parallel()
	g := new(world).gateway(t, Config{})
	proxy, _ := serve(t, g.Ports()[0])
	for i := range maxDenied + 5 {
		ask(t, proxy, "CONNECT", fmt.Sprintf("h%d.test:443", i))
	}
	if got := len(g.Denied()); got != maxDenied {
		t.Errorf("%d denials kept", got)
	}
}

func TestTheUsersProxyComesAfterTheRules(t *testing.T) {
	t.Parallel()
	origin := mock(t, hello)
	secure, ca := tlsMock(t, companyProxy(origin))
	for _, via := range []string{"http://user:p%40ss@proxy.test:3128", "https://user:p%40ss@example.com"} {
		w := &world{
			names:  map[string][]string{"direct.test": {"203.0.113.7"}, "inner.test": {"203.0.113.7", "10.0.0.5"}},
			routes: map[string]string{"proxy.test:3128": mock(t, companyProxy(origin)), "example.com:443": secure, "203.0.113.7:80": origin},
		}
		host := proc.Env{"https_proxy=" + via, "HTTP_PROXY=" + via, "NO_PROXY=direct.test", "SSL_CERT_FILE=" + ca}
		proxy, _ := serve(t, w.gateway(t, Config{Hosts: []string{"*.test"}, Host: host}).Ports()[0])
		for _, c := range [][3]string{
			{"CONNECT", "unlisted.example:443", "not on the host list"},
			{"CONNECT", "inner.test:443", "inner.test:443+private"},
			{"CONNECT", "far.test:443", "/inner"},
			{"GET", "http://far.test/x", "proxied http://far.test/x"},
			{"GET", "http://direct.test/x", "hello direct.test/x"},
		} {
			if _, body := ask(t, proxy, c[0], c[1]); !strings.Contains(body, c[2]) {
				t.Errorf("%s: %v: %q", via, c, body)
			}
		}
		if _, dials := w.seen(); len(dials) != 3 {
			t.Errorf("%s: dialled %v", via, dials)
		}
	}
}

func TestAWrongProxyPasswordIsReportedAndNotShown(t *testing.T) {
	t.Parallel()
	w := &world{routes: map[string]string{"proxy.test:80": mock(t, companyProxy(""))}}
	host := proc.Env{"HTTPS_PROXY=user:hunter2@proxy.test", "HTTP_PROXY=user:hunter2@proxy.test"}
	proxy, _ := serve(t, w.gateway(t, Config{Hosts: []string{"a.test"}, Host: host}).Ports()[0])
	for method, target := range map[string]string{"CONNECT": "a.test:443", "GET": "http://a.test/"} {
		status, body := ask(t, proxy, method, target)
		if status != http.StatusBadGateway || !strings.Contains(body, "your proxy") || strings.Contains(body, "hunter2") {
			t.Errorf("%s: %d %q", method, status, body)
		}
	}
}

// counter answers with the number of bytes that it got, once the client has
// finished writing. It reports each connection and each end.
func counter(t *testing.T) (address string, events <-chan struct{}) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	report := make(chan struct{}, 16)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			report <- struct{}{}
			n, _ := io.Copy(io.Discard, conn)
			fmt.Fprintf(conn, "got %d", n)
			conn.Close()
			report <- struct{}{}
		}
	}()
	return listener.Addr().String(), report
}

func TestStreamsPassOnAHalfClose(t *testing.T) {
	t.Parallel()
	origin, _ := counter(t)
	g := (&world{routes: map[string]string{origin: origin}}).gateway(t, Config{Hosts: []string{origin}})
	for i, opening := range []string{request("CONNECT "+origin, ""), ""} {
		address, _ := serve(t, g.Ports()[i])
		conn := send(t, address, opening+"early")
		if err := conn.CloseWrite(); err != nil {
			t.Fatal(err)
		}
		if got := readAll(t, conn); !strings.HasSuffix(got, "got 5") {
			t.Errorf("port %d: %q", g.Ports()[i].Number, got)
		}
	}
}

func TestConnectionsEndWithTheSandbox(t *testing.T) {
	t.Parallel()
	origin, events := counter(t)
	g := (&world{routes: map[string]string{origin: origin}}).gateway(t, Config{
		Hosts:  []string{origin},
		Broker: &Broker{Upstream: "http://" + origin, Header: "x-api-key", Key: key},
	})
	for _, c := range []struct {
		port    int
		opening string
	}{{0, request("CONNECT "+origin, "")}, {0, request("GET http://"+origin+"/", "")}, {1, request("GET /", "")}, {2, ""}} {
		address, stop := serve(t, g.Ports()[c.port])
		send(t, address, c.opening)
		await(t, events, "the connection")
		stop()
		await(t, events, "the end of the connection")
	}
}

func TestOnlyLoopbackHostsAreForwarded(t *testing.T) {
	t.Parallel()
	g := new(world).gateway(t, Config{Hosts: []string{"localhost:8080", "127.0.0.1:8080", "10.0.0.5:9000", "a.test:9001"}})
	if ports := g.Ports(); len(ports) != 2 || ports[1].Number != 8080 || g.BaseURL() != "" {
		t.Errorf("ports %v, base URL %q", ports, g.BaseURL())
	}
	for _, address := range []string{"5432", "db.test", "127.0.0.1:0", "127.0.0.1:61873"} {
		if _, err := Service(address); !fault.Is(err, fault.InvalidConfig) {
			t.Errorf("Service(%q) = %v", address, err)
		}
	}
}
