package egress

import (
	"bufio"
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/landrail/landrail/internal/sandbox"
)

// testTimeout bounds a wait that only a fault can exhaust.
const testTimeout = 30 * time.Second

// A world is a made-up network. Every address in it leads to a loopback mock.
type world struct {
	names  map[string][]string // name to addresses
	routes map[string]string   // address:port to a mock's address

	mu      sync.Mutex
	lookups []string
	dials   []string
}

func (w *world) lookup(_ context.Context, _, host string) ([]netip.Addr, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lookups = append(w.lookups, host)
	var found []netip.Addr
	for _, addr := range w.names[host] {
		found = append(found, netip.MustParseAddr(addr))
	}
	if found == nil {
		return nil, fmt.Errorf("no such host %s", host)
	}
	return found, nil
}

func (w *world) dial(ctx context.Context, network, address string) (net.Conn, error) {
	w.mu.Lock()
	w.dials = append(w.dials, address)
	w.mu.Unlock()
	mock, ok := w.routes[address]
	if !ok {
		return nil, fmt.Errorf("no route to %s", address)
	}
	return new(net.Dialer).DialContext(ctx, network, mock)
}

func (w *world) seen() (lookups, dials []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.lookups), slices.Clone(w.dials)
}

func (w *world) gateway(t *testing.T, c Config) *Gateway {
	t.Helper()
	g, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	g.network.lookup, g.network.dial = w.lookup, w.dial
	return g
}

// serve plays the sandbox's part. stop ends the context and waits for Serve.
func serve(t *testing.T, port sandbox.Port) (address string, stop func()) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		port.Serve(ctx, listener)
	}()
	stop = func() {
		cancel()
		await(t, done, "Serve to return")
	}
	t.Cleanup(stop)
	return listener.Addr().String(), stop
}

func await(t *testing.T, done <-chan struct{}, what string) {
	t.Helper()
	select {
	case <-done:
	case <-time.After(testTimeout):
		t.Fatal("still waiting for " + what)
	}
}

func mock(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// tlsMock has a certificate for example.com, and returns a file that trusts it.
func tlsMock(t *testing.T, handler http.HandlerFunc) (address, caFile string) {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = quiet
	server.StartTLS()
	t.Cleanup(server.Close)
	caFile = filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	return server.Listener.Addr().String(), caFile
}

func hello(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, "hello %s%s", r.Host, r.RequestURI)
}

func send(t *testing.T, address, raw string) *net.TCPConn {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	if err := conn.SetDeadline(time.Now().Add(testTimeout)); err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(conn, raw); err != nil {
		t.Fatal(err)
	}
	return conn.(*net.TCPConn)
}

func request(line, headers string) string {
	return line + " HTTP/1.1\r\nHost: other.test\r\nConnection: close\r\n" + headers + "\r\n"
}

// ask sends one request line. After a CONNECT that succeeds, it asks for /inner
// through the tunnel.
func ask(t *testing.T, address, method, target string) (status int, body string) {
	t.Helper()
	conn := send(t, address, request(method+" "+target, ""))
	reader := bufio.NewReader(conn)
	if line, _ := reader.Peek(len("HTTP/1.1 200")); method == http.MethodConnect && string(line) == "HTTP/1.1 200" {
		_, _ = reader.Discard(len("HTTP/1.1 200 OK\r\n\r\n"))
		fmt.Fprint(conn, request("GET /inner", ""))
	}
	response, err := http.ReadResponse(reader, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode, readAll(t, response.Body)
}

func readAll(t *testing.T, r io.Reader) string {
	t.Helper()
	data, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// companyProxy joins every tunnel to origin, and answers plain requests itself.
func companyProxy(origin string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic dXNlcjpwQHNz" { // user:p@ss
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		if r.Method != http.MethodConnect {
			fmt.Fprint(w, "proxied "+r.RequestURI)
			return
		}
		outside, err := net.Dial("tcp", origin)
		if err != nil {
			return
		}
		defer outside.Close()
		inside, _, _ := http.NewResponseController(w).Hijack()
		defer inside.Close()
		fmt.Fprint(inside, "HTTP/1.1 200 OK\r\n\r\n")
		splice(context.Background(), inside, outside)
	}
}
