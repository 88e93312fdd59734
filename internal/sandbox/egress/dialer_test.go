package egress

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"testing"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/netaddr"
)

// pageStandIn listens where `landrail web` would.
func pageStandIn(t *testing.T) (listener net.Listener, port int) {
	for _, offset := range rand.Perm(netaddr.PagePorts) {
		port = netaddr.FirstPagePort + offset
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			t.Cleanup(func() { listener.Close() })
			return listener, port
		}
	}
	t.Fatal("no port of the page is free")
	return nil, 0
}

func TestNoSandboxReachesThePage(t *testing.T) {
	page, port := pageStandIn(t)
	go func() {
		for conn, err := page.Accept(); err == nil; conn, err = page.Accept() {
			_, _ = conn.Write([]byte("the page"))
			conn.Close()
		}
	}()
	for _, host := range []string{"127.0.0.1", "localhost", "0.0.0.0", "::ffff:127.0.0.1"} {
		address := net.JoinHostPort(host, strconv.Itoa(port))
		if _, err := newNetwork(nil).dial(t.Context(), "tcp", address); !errors.Is(err, errPagePort) {
			t.Errorf("the proxy's connection to %s: %v", address, err)
		}
		if _, err := Service(address); !fault.Is(err, fault.InvalidConfig) {
			t.Errorf("the service %s: %v", address, err)
		}
	}
	if _, err := New(Config{Hosts: []string{page.Addr().String()}}); !fault.Is(err, fault.InvalidConfig) {
		t.Errorf("a host list with the page: %v", err)
	}

	// A service's name is resolved only when it is used, and may then lead to the loopback.
	inside, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go forward(t.Context(), inside, netaddr.Endpoint{Host: "localhost", Port: port})
	conn, err := net.Dial("tcp", inside.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if n, _ := conn.Read(make([]byte, 1)); n > 0 {
		t.Error("a forwarded port reached the page")
	}

	if _, err := Service("db.example.com:" + strconv.Itoa(port)); err != nil {
		t.Errorf("the same port of another machine: %v", err)
	}
}
