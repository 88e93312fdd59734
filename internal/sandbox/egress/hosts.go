package egress

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/landrail/landrail/internal/base/fault"
)

const (
	localhost = "localhost"
	// privateSuffix marks a listed name that may resolve into a private network.
	privateSuffix = "+private"
	maxNameLength = 253
)

// hostName refuses a last label that starts with a digit, because resolvers
// read names such as 2130706433 and 0x7f.1 as addresses.
var hostName = regexp.MustCompile(`^([a-z0-9_][a-z0-9_-]*\.)*[a-z_][a-z0-9_-]*$`)

var asciiNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// An endpoint is a name or an address in its one canonical spelling, and a
// port, which is 0 where none was given.
type endpoint struct {
	host string
	port int
}

func parseEndpoint(s string) (endpoint, error) {
	host, port, err := net.SplitHostPort(s)
	var e endpoint
	if err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return endpoint{}, errors.New("the port is not a number from 1 to 65535")
		}
		e.port = int(number)
	} else if host = s; strings.HasPrefix(s, "[") && strings.HasSuffix(s, "]") {
		host = s[1 : len(s)-1]
	}
	if addr, err := netip.ParseAddr(host); err == nil && addr.Zone() == "" {
		e.host = addr.Unmap().String()
		return e, nil
	}
	e.host, err = asciiNames.ToASCII(strings.TrimSuffix(host, "."))
	if err != nil || !utf8.ValidString(host) || len(e.host) > maxNameLength || !hostName.MatchString(e.host) {
		return endpoint{}, errors.New("not a host name or an IP address")
	}
	return e, nil
}

// endpointOf is where an http or https URL leads.
func endpointOf(u *url.URL) (endpoint, error) {
	port, known := defaultPorts[u.Scheme]
	if !known {
		return endpoint{}, errors.New("not an http or https URL")
	}
	if u.Port() != "" {
		port = u.Port()
	}
	return parseEndpoint(net.JoinHostPort(u.Hostname(), port))
}

func (e endpoint) String() string { return net.JoinHostPort(e.host, strconv.Itoa(e.port)) }

// addresses are those that e stands for without asking a resolver.
func (e endpoint) addresses() []netip.Addr {
	if e.host == localhost {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	if addr, err := netip.ParseAddr(e.host); err == nil {
		return []netip.Addr{addr}
	}
	return nil
}

func (e endpoint) loopback() bool { return slices.ContainsFunc(e.addresses(), netip.Addr.IsLoopback) }

// A rule is one entry of a host list.
type rule struct {
	endpoint
	subdomains bool // matches the names below host, and not host itself
	private    bool
}

// CheckHost validates one entry of a host list.
func CheckHost(pattern string) error {
	_, err := parseRule(pattern)
	return err
}

// HostOf returns the host-list entry for a URL that the user's own settings
// name, such as a package mirror or a model server. Their tools connect there
// anyway, so the name may resolve into a private network.
func HostOf(rawURL string) (string, error) {
	to, _, err := parseURL(rawURL)
	if err != nil {
		return "", err
	}
	if to.addresses() != nil {
		return to.String(), nil
	}
	return to.String() + privateSuffix, nil
}

// parseURL keeps rawURL out of its error, because it may hold a password.
func parseURL(rawURL string) (endpoint, *url.URL, error) {
	if u, err := url.Parse(rawURL); err == nil {
		if to, err := endpointOf(u); err == nil {
			return to, u, nil
		}
	}
	return endpoint{}, nil, fault.New(fault.InvalidConfig, "the base URL is not a valid http or https URL").
		Then("write it like https://api.example.com/v1")
}

func parseRule(pattern string) (rule, error) {
	var r rule
	var rest string
	rest, r.private = strings.CutSuffix(pattern, privateSuffix)
	rest, r.subdomains = strings.CutPrefix(rest, "*.")
	var err error
	r.endpoint, err = parseEndpoint(rest)
	switch {
	case strings.Contains(pattern, "/"):
		err = errors.New("a scheme or a path has no place here")
	case err != nil:
	case r.subdomains && r.addresses() != nil:
		err = errors.New("only a domain can follow *")
	case r.loopback() && r.port == 0:
		err = errors.New("the loopback needs a port")
	}
	if err != nil {
		return rule{}, fault.New(fault.InvalidConfig, "host %q: %w", pattern, err).
			Then("write it like example.com, *.example.com or 127.0.0.1:8080")
	}
	return r, nil
}

func (r rule) coversPort(port int) bool {
	return r.port == port || r.port == 0 && (port == 80 || port == 443)
}

func (r rule) matches(to endpoint) bool {
	if r.subdomains {
		return r.coversPort(to.port) && strings.HasSuffix(to.host, "."+r.host)
	}
	return r.coversPort(to.port) && to.host == r.host
}

type allowlist []rule

func (l allowlist) lists(to endpoint) bool {
	return slices.ContainsFunc(l, func(r rule) bool { return r.matches(to) })
}

// permits reports whether the listed destination to may be reached at addr.
func (l allowlist) permits(to endpoint, addr netip.Addr) bool {
	class := classify(addr)
	return class == public || slices.ContainsFunc(l, func(r rule) bool {
		named := r.coversPort(to.port) && slices.Contains(r.addresses(), addr.Unmap())
		return named || class == private && r.private && r.matches(to)
	})
}
