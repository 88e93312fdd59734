package egress

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/redact"
)

// An Authorizer adds a credential to a request that is otherwise ready to send,
// and returns the secrets that it used. An error with the code AuthMissing is
// answered with 401, one with InvalidInput with 403, and any other with 503. It is called concurrently.
type Authorizer func(r *http.Request, body []byte) (secrets []string, err error)

// authorizing is a transport that has each request authorized first.
type authorizing struct {
	next      http.RoundTripper
	authorize Authorizer
	redactor  *redact.Redactor
}

func (a authorizing) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	var body []byte
	if r.Body != nil {
		defer r.Body.Close()
		var err error
		body, err = io.ReadAll(http.MaxBytesReader(nil, r.Body, maxRequest))
		if err != nil {
			return nil, err
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
	}
	secrets, err := a.authorize(r, body)
	a.redactor.Add(secrets...)
	if err != nil {
		return unauthorized(r, err), nil
	}
	return a.next.RoundTrip(r)
}

// unauthorized is the answer to a request that was never sent, in the forms that the APIs' clients show.
func unauthorized(r *http.Request, err error) *http.Response {
	type failure struct {
		Message string   `json:"message"`
		Error   *failure `json:"error,omitempty"`
	}
	status := http.StatusServiceUnavailable
	if fault.Is(err, fault.AuthMissing) {
		status = http.StatusUnauthorized
	} else if fault.Is(err, fault.InvalidInput) {
		status = http.StatusForbidden
	}
	header := http.Header{"Content-Type": {"application/json"}}
	if status != http.StatusServiceUnavailable {
		header.Set("X-Should-Retry", "false")
	}
	message := "landrail: " + err.Error()
	body, _ := json.Marshal(failure{Message: message, Error: &failure{Message: message}}) // strings always encode
	return &http.Response{
		StatusCode: status,
		Header:     header,
		Body:       io.NopCloser(bytes.NewReader(body)),
		Request:    r,
	}
}

// localSuffixes end the names that only a private network resolves.
var localSuffixes = []string{".local", ".lan", ".home", ".home.arpa", ".internal", ".localdomain", ".ts.net"}

// onLocalNetwork reports whether to is this machine, a private address, or a name of a private network.
func onLocalNetwork(to netaddr.Endpoint) bool {
	if to.Loopback() {
		return true
	}
	if addr, err := netip.ParseAddr(to.Host); err == nil {
		return classify(addr) == private
	}
	endsName := func(suffix string) bool { return strings.HasSuffix(to.Host, suffix) }
	return !strings.Contains(to.Host, ".") || slices.ContainsFunc(localSuffixes, endsName)
}
