// Package ingress lets the person's browser reach the web servers in a sandbox.
//
// Each port on which a program listens gets one on the host's loopback, which answers a browser only under a random
// name below localhost. To a browser, that name is a site of its own, so it shares no cookie, storage or service
// worker with any other page. A web page that does not know the name cannot reach the server, even by DNS rebinding.
// The user's scripts, whose resolvers may not know such names, are answered as plain localhost.
package ingress

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/landrail/landrail/internal/sandbox"
)

const (
	// maxDoors bounds the host's ports that one sandbox can take.
	maxDoors = 16
	// The ports are listed often while a server is starting, and seldom afterwards.
	eagerInterval = 150 * time.Millisecond
	idleInterval  = time.Second
	eagerFor      = 30 * time.Second
)

// An Address is where a browser finds one of the sandbox's servers.
type Address struct {
	// Port is the port on which the program listens in the sandbox.
	Port int `json:"port"`
	// URL leads to that port for as long as the program runs.
	URL string `json:"url"`
}

// plainHost is not 127.0.0.1, at which a script may hold the review page's cookie.
const plainHost = "localhost"

// Plain returns the address in a form that every HTTP client can follow. A browser is sent on to the random name.
func (a Address) Plain() Address {
	if to, err := url.Parse(a.URL); err == nil {
		to.Host = net.JoinHostPort(plainHost, to.Port())
		a.URL = to.String()
	}
	return a
}

// An Ingress opens the servers of one sandbox.
type Ingress struct {
	host   string
	opened func(Address)
	doors  map[uint16]*door
	// pending are the ports of the last listing that have no door. Only a port that is seen twice
	// gets one, which leaves out most of those that tests and searches for a free port open.
	pending map[uint16]bool
}

// New returns an Ingress with a new host name. opened is told each address once it works.
func New(opened func(Address)) *Ingress {
	return &Ingress{
		host:   "try-" + strings.ToLower(rand.Text()[:20]) + ".localhost",
		opened: opened,
		doors:  map[uint16]*door{},
	}
}

// Serve opens each port that the sandbox's programs listen on, and closes them all when ctx ends.
func (in *Ingress) Serve(ctx context.Context, servers sandbox.Servers) error {
	defer func() {
		for _, d := range in.doors {
			d.close()
		}
	}()
	began := time.Now()
	for {
		interval := idleInterval
		if len(in.pending) > 0 && len(in.doors) < maxDoors || len(in.doors) == 0 && time.Since(began) < eagerFor {
			interval = eagerInterval
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
		}
		listening, err := servers.Listening(ctx)
		if err != nil { // the sandbox is ending, or the next listing may do better
			continue
		}
		if err := in.update(ctx, servers, listening); err != nil {
			return err
		}
	}
}

// update opens a door for each port that has stayed. A door outlasts its server, which may only be restarting.
func (in *Ingress) update(ctx context.Context, servers sandbox.Servers, listening []netip.AddrPort) error {
	ports := map[uint16]bool{}
	for _, address := range listening {
		ports[address.Port()] = true
	}
	seenBefore := in.pending
	in.pending = map[uint16]bool{}
	for _, port := range slices.Sorted(maps.Keys(ports)) {
		switch {
		case in.doors[port] != nil:
		case !seenBefore[port] || !in.makeRoom(ports):
			in.pending[port] = true
		default:
			d, err := openDoor(ctx, in.host, servers, port)
			if err != nil {
				return errors.Join(errors.New("cannot open a port on this machine's loopback"), err)
			}
			in.doors[port] = d
			in.opened(Address{Port: int(port), URL: "http://" + d.host + "/"})
		}
	}
	return nil
}

// makeRoom reports whether another door may open. If need be, it closes one whose server is gone.
func (in *Ingress) makeRoom(listening map[uint16]bool) bool {
	for port, d := range in.doors {
		if len(in.doors) >= maxDoors && !listening[port] {
			d.close()
			delete(in.doors, port)
		}
	}
	return len(in.doors) < maxDoors
}
