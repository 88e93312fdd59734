package ingress

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
)

// oneServer stands for a sandbox whose only server is one of the test's.
type oneServer struct{ at netip.AddrPort }

func (s oneServer) Listening(context.Context) ([]netip.AddrPort, error) {
	return []netip.AddrPort{s.at}, nil
}

func (oneServer) DialLoopback(to netip.AddrPort) (net.Conn, error) {
	return net.Dial("tcp", to.String())
}

func doorTo(t *testing.T, handler http.HandlerFunc) *door {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	at := netip.MustParseAddrPort(server.Listener.Addr().String())
	d, err := openDoor(t.Context(), "try-test.localhost", oneServer{at: at}, at.Port())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.close)
	return d
}

// head is a response without its body.
type head struct {
	Status     string
	StatusCode int
	Header     http.Header
}

// ask sends a request with these header lines, and returns the response's head and its connection.
func ask(t *testing.T, d *door, headers ...string) (head, net.Conn) {
	t.Helper()
	_, port, _ := net.SplitHostPort(d.host)
	conn, err := net.Dial("tcp", "127.0.0.1:"+port)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	fmt.Fprintf(conn, "GET /?a;b HTTP/1.1\r\n%s\r\n\r\n", strings.Join(headers, "\r\n"))
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { response.Body.Close() })
	return head{response.Status, response.StatusCode, response.Header}, conn
}

func TestDoorAnswersOnlyToItsOwnName(t *testing.T) {
	d := doorTo(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("a request for %s came through", r.Host) })
	_, port, _ := net.SplitHostPort(d.host)
	for _, name := range []string{"127.0.0.1", "rebound.example", "a.try-test.localhost", "b.localhost"} {
		if response, _ := ask(t, d, "Host: "+name+":"+port); response.StatusCode != http.StatusMisdirectedRequest {
			t.Errorf("%s got %s", name, response.Status)
		}
	}
}

func TestDoorAnswersScriptsButNoPageAtThePlainName(t *testing.T) {
	d := doorTo(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", fmt.Sprintf("http://%s/next", r.Context().Value(http.LocalAddrContextKey)))
	})
	for _, c := range []struct {
		headers  string
		status   int
		location string
	}{
		{"User-Agent: Python-urllib/3.11", 200, "http://" + d.plain + "/next"},
		{"Sec-Fetch-Dest: document\r\nSec-Fetch-Site: none", 303, "http://" + d.host + "/?a;b"},
		{"Sec-Fetch-Dest: document\r\nSec-Fetch-Site: same-site", 421, ""},
		{"Sec-Fetch-Dest: image\r\nSec-Fetch-Site: cross-site", 421, ""},
		{"User-Agent: Mozilla/5.0 (KHTML, like Gecko)\r\nUpgrade: websocket", 421, ""},
	} {
		response, _ := ask(t, d, "Host: "+d.plain, c.headers)
		if got := response.Header.Get("Location"); response.StatusCode != c.status || got != c.location {
			t.Errorf("%q got %s and %q", c.headers, response.Status, got)
		}
	}
}

func TestDoorKeepsThePageToItsOwnSite(t *testing.T) {
	d := doorTo(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "domain=1; DOMAIN = localhost; Path=/")
		w.Header().Set("Location", fmt.Sprintf("http://%s/next", r.Context().Value(http.LocalAddrContextKey)))
		w.Header().Set("Got", r.Host+" "+r.RequestURI+" "+r.Referer()+".")
	})
	response, _ := ask(t, d, "Host: "+d.host, "Referer: http://review.localhost:1/")
	for name, want := range map[string]string{
		"Set-Cookie": "domain=1; Path=/", "Location": "http://" + d.host + "/next", "Got": d.host + " /?a;b .",
	} {
		if got := response.Header.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestWebSocketPassesUntilTheDoorCloses(t *testing.T) {
	d := doorTo(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
		_, _ = io.Copy(conn, conn)
	})
	_, conn := ask(t, d, "Host: "+d.host, "Connection: Upgrade", "Upgrade: websocket")
	fmt.Fprintln(conn, "ping")
	replies := bufio.NewReader(conn)
	if echo, err := replies.ReadString('\n'); echo != "ping\n" {
		t.Fatalf("the echo is %q: %v", echo, err)
	}
	d.close()
	if _, err := replies.ReadByte(); err == nil {
		t.Error("the connection outlasted the door")
	}
}

func TestOnlyLastingPortsAreOpenedAndOnlySoMany(t *testing.T) {
	var opened []int
	in := New(func(address Address) { opened = append(opened, address.Port) })
	list := func(first, count int) {
		var listening []netip.AddrPort
		for port := range count {
			listening = append(listening, netip.AddrPortFrom(netip.IPv6Loopback(), uint16(first+port)))
		}
		if err := in.update(t.Context(), oneServer{}, listening); err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(func() {
		for _, d := range in.doors {
			d.close()
		}
	})
	list(1, 1)
	list(100, 50)
	list(100, 50)
	if len(opened) != maxDoors || opened[0] != 100 {
		t.Fatalf("opened %v", opened)
	}
	list(7, 1)
	list(7, 1)
	if len(in.doors) != maxDoors || in.doors[7] == nil {
		t.Errorf("a new server found no room among those that are gone: opened %v", opened)
	}
}
