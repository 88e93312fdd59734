// Package netaddr parses the hosts, services and URLs that a configuration names.
// It opens no connection, so a parser can use it without linking the sandbox.
package netaddr

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
)

const (
	localhost = "localhost"
	// PrivateSuffix marks a listed name that may resolve into a private network.
	PrivateSuffix = "+private"
	maxNameLength = 253
)

// hostName refuses a last label that starts with a digit, because resolvers
// read names such as 2130706433 and 0x7f.1 as addresses.
var hostName = lazyregexp.New(`^([a-z0-9_][a-z0-9_-]*\.)*[a-z_][a-z0-9_-]*$`)

var asciiNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// DefaultPort returns the port of the scheme http or https. For any other scheme, ok is false.
func DefaultPort(scheme string) (port string, ok bool) {
	switch scheme {
	case "http":
		return "80", true
	case "https":
		return "443", true
	}
	return "", false
}

// An Endpoint is a name or an address in its one canonical spelling, and a
// port, which is 0 where none was given.
type Endpoint struct {
	Host string
	Port int
}

// ParseEndpoint parses a name or an address, with or without a port.
func ParseEndpoint(s string) (Endpoint, error) {
	host, port, err := net.SplitHostPort(s)
	var e Endpoint
	if err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return Endpoint{}, errors.New("the port is not a number from 1 to 65535")
		}
		e.Port = int(number)
	} else if host = s; strings.HasPrefix(s, "[") && strings.HasSuffix(s, "]") {
		host = s[1 : len(s)-1]
	}
	if addr, err := netip.ParseAddr(host); err == nil && addr.Zone() == "" {
		e.Host = addr.Unmap().String()
		return e, nil
	}
	e.Host, err = asciiNames.ToASCII(strings.TrimSuffix(host, "."))
	if err != nil || !utf8.ValidString(host) || len(e.Host) > maxNameLength || !hostName().MatchString(e.Host) {
		return Endpoint{}, errors.New("not a host name or an IP address")
	}
	return e, nil
}

// EndpointOf returns where an http or https URL leads.
func EndpointOf(u *url.URL) (Endpoint, error) {
	port, known := DefaultPort(u.Scheme)
	if !known {
		return Endpoint{}, errors.New("not an http or https URL")
	}
	if u.Port() != "" {
		port = u.Port()
	}
	return ParseEndpoint(net.JoinHostPort(u.Hostname(), port))
}

func (e Endpoint) String() string { return net.JoinHostPort(e.Host, strconv.Itoa(e.Port)) }

// Addresses returns the addresses that e stands for without asking a resolver.
func (e Endpoint) Addresses() []netip.Addr {
	if e.Host == localhost {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	if addr, err := netip.ParseAddr(e.Host); err == nil {
		return []netip.Addr{addr}
	}
	return nil
}

// Loopback reports whether e is this machine itself.
func (e Endpoint) Loopback() bool { return slices.ContainsFunc(e.Addresses(), netip.Addr.IsLoopback) }

// A Rule is one entry of a host list.
type Rule struct {
	Endpoint
	// Subdomains means that the rule matches the names below Host, and not Host itself.
	Subdomains bool
	// Private means that the name may resolve into a private network.
	Private bool
}

// CheckHost validates one entry of a host list.
func CheckHost(pattern string) error {
	_, err := ParseRule(pattern)
	return err
}

// HostOf returns the host-list entry for a URL that the user's own settings
// name, such as a package mirror or a model server. Their tools connect there
// anyway, so the name may resolve into a private network.
func HostOf(rawURL string) (string, error) {
	to, _, err := ParseURL(rawURL)
	if err != nil {
		return "", err
	}
	if to.Addresses() != nil {
		return to.String(), nil
	}
	return to.String() + PrivateSuffix, nil
}

// ParseURL parses an http or https URL. It keeps the URL out of its error,
// because it may hold a password.
func ParseURL(rawURL string) (Endpoint, *url.URL, error) {
	if u, err := url.Parse(rawURL); err == nil {
		if to, err := EndpointOf(u); err == nil {
			return to, u, nil
		}
	}
	return Endpoint{}, nil, fault.New(fault.InvalidConfig, "the base URL is not a valid http or https URL").
		Then("write it like https://api.example.com/v1")
}

// ParseRule parses one entry of a host list.
func ParseRule(pattern string) (Rule, error) {
	var r Rule
	var rest string
	rest, r.Private = strings.CutSuffix(pattern, PrivateSuffix)
	rest, r.Subdomains = strings.CutPrefix(rest, "*.")
	var err error
	r.Endpoint, err = ParseEndpoint(rest)
	switch {
	case strings.Contains(pattern, "/"):
		err = errors.New("a scheme or a path has no place here")
	case err != nil:
	case r.Subdomains && r.Addresses() != nil:
		err = errors.New("only a domain can follow *")
	case r.Loopback() && r.Port == 0:
		err = errors.New("the loopback needs a port")
	}
	if err != nil {
		return Rule{}, fault.New(fault.InvalidConfig, "host %q: %w", pattern, err).
			Then("write it like example.com, *.example.com or 127.0.0.1:8080")
	}
	return r, nil
}

// CoversPort reports whether r applies to a port. A rule without one covers 80 and 443.
func (r Rule) CoversPort(port int) bool {
	return r.Port == port || r.Port == 0 && (port == 80 || port == 443)
}

// Matches reports whether r allows a destination.
func (r Rule) Matches(to Endpoint) bool {
	if r.Subdomains {
		return r.CoversPort(to.Port) && strings.HasSuffix(to.Host, "."+r.Host)
	}
	return r.CoversPort(to.Port) && to.Host == r.Host
}
