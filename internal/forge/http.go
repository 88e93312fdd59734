package forge

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	callTimeout  = time.Minute
	maxRedirects = 5
	// maxReply bounds one reply, so that a huge log or a broken server cannot use up the memory.
	maxReply = 64 << 20
)

// NewHTTPClient returns the client for a forge whose API is at the given addresses. It refuses to call any other
// origin, with one exception: forges keep logs in storage elsewhere, so a redirected GET is followed over HTTPS,
// with none of the request's headers. No other method follows a redirect, which would turn a write into a read.
func NewHTTPClient(addresses ...string) *http.Client {
	guard := &originGuard{next: http.DefaultTransport, own: map[string]bool{}}
	for _, address := range addresses {
		if parsed, err := url.Parse(address); err == nil {
			guard.own[origin(parsed)] = true
		}
	}
	return &http.Client{Transport: guard, Timeout: callTimeout, CheckRedirect: checkRedirect}
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case via[0].Method != http.MethodGet:
		return fmt.Errorf("it has moved to %s; update the remote's URL", next.URL.Redacted())
	case len(via) > maxRedirects:
		return errors.New("too many redirects")
	}
	return nil
}

// An originGuard keeps a token from leaving for another server.
type originGuard struct {
	next http.RoundTripper
	own  map[string]bool
}

func (g *originGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	if !g.own[origin(request.URL)] {
		redirect := request.Response
		if redirect == nil || request.Method != http.MethodGet ||
			request.URL.Scheme != "https" && request.URL.Scheme != redirect.Request.URL.Scheme {
			return nil, fmt.Errorf("%s is not the forge's address", origin(request.URL))
		}
		request = request.Clone(request.Context())
		request.Header = http.Header{}
	}
	response, err := g.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
	}
	return response, err
}

func origin(address *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), usualPort)
}
