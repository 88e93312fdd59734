package egress

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/sandbox"
)

// An exposure is a Gateway's ports on the host's loopback. Every user of the
// machine can connect there, so each request must bring the token.
type exposure struct {
	proxy, broker net.Listener
	token         string
}

// OpenFor listens on the host if b has no loopback of its own. The Gateway then
// serves one sandbox only. Call it first, and Close afterwards.
func (g *Gateway) OpenFor(b sandbox.Backend) (err error) {
	if !sandbox.Unmounted(b) {
		return nil
	}
	g.exposed.token = rand.Text()
	g.exposed.proxy, err = sandbox.Listen(b)
	if err != nil || g.broker == nil {
		return err
	}
	g.broker.token = g.exposed.token
	g.exposed.broker, err = sandbox.Listen(b)
	return err
}

// Close closes what OpenFor opened.
func (g *Gateway) Close() {
	for _, listener := range []net.Listener{g.exposed.proxy, g.exposed.broker} {
		if listener != nil {
			listener.Close()
		}
	}
}

// Key is what a program is given in place of the broker's key.
func (g *Gateway) Key() string { return Placeholder + g.exposed.token }

func (g *Gateway) proxyURL() string {
	if g.exposed.proxy == nil {
		return insideURL(netaddr.ProxyPort)
	}
	return "http://landrail:" + g.exposed.token + "@" + g.exposed.proxy.Addr().String()
}

func portOf(listener net.Listener, inside int) int {
	if listener == nil {
		return inside
	}
	return listener.Addr().(*net.TCPAddr).Port
}

func (e exposure) admitsToProxy(r *http.Request) bool {
	return e.token == "" ||
		presents(r.Header.Get("Proxy-Authorization"), base64.StdEncoding.EncodeToString([]byte("landrail:"+e.token)))
}

func (b *broker) admits(r *http.Request) bool {
	return b.token == "" || slices.ContainsFunc([]string{b.Header, "Authorization"}, func(name string) bool {
		return presents(r.Header.Get(name), Placeholder+b.token)
	})
}

// presents reports whether a header holds secret, after any scheme.
func presents(header, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(header[strings.LastIndexByte(header, ' ')+1:]), []byte(secret)) == 1
}
