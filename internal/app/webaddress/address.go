// Package webaddress keeps the address of a user's `landrail web`, and the one-time links to it. The host name is
// random, because a browser sends a cookie to every port of a host. It stays the same from one start to the next,
// as the port does if it is free, so that open tabs find the server again.
package webaddress

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	mathrand "math/rand/v2"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/suspended"
)

const formatVersion = 1

var hostPattern = lazyregexp.New(`^landrail-[a-z2-7]{16}\.localhost$`)

// An Address is where the pages are served. It is stored as web/address.json in the state folder.
type Address struct {
	Version int    `json:"version"`
	Host    string `json:"host"`
	Port    int    `json:"port"`
}

// Origin returns the address as the start of a URL.
func (a Address) Origin() string { return "http://" + net.JoinHostPort(a.Host, strconv.Itoa(a.Port)) }

// PlainHost is where scripts reach the server. Their resolvers may not know the names below localhost.
const PlainHost = "127.0.0.1"

// PlainOrigin returns the start of a URL that every HTTP client can follow.
func (a Address) PlainOrigin() string {
	return "http://" + net.JoinHostPort(PlainHost, strconv.Itoa(a.Port))
}

// A Claim is the address, and the right to serve it unless another process has that.
type Claim struct {
	Address
	// Listeners are on the loopback interface. There are none if another process is serving.
	Listeners []net.Listener

	dir     string
	serving *flock.Flock
}

// Take claims the address for a state folder. The caller closes the claim.
func Take(ctx context.Context, stateDir string) (_ *Claim, err error) {
	c := &Claim{dir: filepath.Join(stateDir, "web")}
	if err := errors.Join(privatefs.Dir(stateDir), privatefs.Dir(c.dir)); err != nil {
		return nil, err
	}
	// Commands take turns here, so that none reads the address before the server has written it.
	starting := flock.New(filepath.Join(c.dir, "starting.lock"))
	if err := suspended.Lock(ctx, starting, 20*time.Millisecond); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, starting.Close()) }()
	if c.Address, err = read(c.file()); err != nil {
		return nil, err
	}
	c.serving = flock.New(filepath.Join(c.dir, "serving.lock"))
	first, err := c.serving.TryLock()
	if first {
		err = c.serve()
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Close gives up the address.
func (c *Claim) Close() error {
	for _, listener := range c.Listeners {
		_ = listener.Close() // the server has usually closed it
	}
	return c.serving.Close()
}

func (c *Claim) file() string { return filepath.Join(c.dir, "address.json") }

// read makes up a new address if the file is missing or damaged, which costs only the open tabs.
func read(path string) (address Address, err error) {
	data, err := privatefs.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return address, err
	}
	damaged := json.Unmarshal(data, &address) != nil
	if address.Version > formatVersion {
		return address, fault.TooNew("%s was written by a later version of landrail", path)
	}
	if damaged || !hostPattern().MatchString(address.Host) {
		address = Address{Version: formatVersion, Host: "landrail-" + strings.ToLower(rand.Text()[:16]) + ".localhost"}
	}
	return address, nil
}

// serve listens on the last port, or else on any that sandboxes are kept from.
func (c *Claim) serve() error {
	listening := netaddr.IsPagePort(c.Port) && c.listen(c.Port) == nil
	var err error
	for _, offset := range mathrand.Perm(netaddr.PagePorts) {
		if !listening {
			err = c.listen(netaddr.FirstPagePort + offset)
			listening = err == nil
		}
	}
	if !listening {
		return fault.New(fault.WrongState, "cannot listen on any port from %d to %d: %w",
			netaddr.FirstPagePort, netaddr.FirstPagePort+netaddr.PagePorts-1, err).
			Then("stop a program that uses one of them, and try again")
	}
	data, err := json.Marshal(c.Address)
	if err != nil {
		return err
	}
	return errors.Join(privatefs.RemoveAll(c.linksDir()), privatefs.WriteFile(c.file(), append(data, '\n')))
}

// listen takes a port on both loopback addresses. A browser tries both for the host name,
// so another program on either would be sent the cookie.
func (c *Claim) listen(port int) error {
	four, err := net.Listen("tcp4", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return err
	}
	six, err := net.Listen("tcp6", net.JoinHostPort("::1", strconv.Itoa(port)))
	if errors.Is(err, syscall.EADDRINUSE) {
		return errors.Join(err, four.Close())
	}
	c.Port, c.Listeners = port, []net.Listener{four}
	if err == nil { // otherwise the machine has no IPv6
		c.Listeners = append(c.Listeners, six)
	}
	return nil
}
