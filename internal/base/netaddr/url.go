package netaddr

import (
	"errors"
	"net"
	"net/url"
)

// CheckSecureURL refuses a URL whose answers someone on the way could forge.
func CheckSecureURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil {
		return errors.New("expected a URL with a host and no user or password")
	}
	loopback := u.Hostname() == localhost || net.ParseIP(u.Hostname()).IsLoopback()
	if u.Scheme == "https" || u.Scheme == "http" && loopback {
		return nil
	}
	return errors.New("expected https, or http to a loopback address")
}
