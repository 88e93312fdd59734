package identity

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/redact"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/sandbox/egress"
	"github.com/landrail/landrail/internal/sandbox/httpclient"
)

const (
	serviceTimeout  = 30 * time.Second
	metadataTimeout = 10 * time.Second
	longestReason   = 300
)

func (c *checker) endpoint(key, address string) {
	if address == "" {
		return
	}
	if err := netaddr.CheckSecureURL(address); err != nil {
		c.add(inConfig+key, "%s", err)
	}
}

// service returns a client for an address that is sent a secret. The address
// may come from the environment, where Check has not seen it.
func (r *request) service(address string) (*http.Client, error) {
	if err := netaddr.CheckSecureURL(address); err != nil {
		return nil, badOverride(err)
	}
	return httpclient.Client(egress.Outbound(r.Host), serviceTimeout), nil
}

func badOverride(err error) error {
	return fault.New(fault.InvalidInput, "the endpoint that the environment names is refused: %w", err).
		Then("correct or unset that variable")
}

// send returns the status and the body.
func send(client *http.Client, call *http.Request) (int, []byte, error) {
	response, err := client.Do(call)
	if err != nil {
		return 0, nil, unanswered(call.URL.Host, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBytes))
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		err = errTooLong
	}
	if err != nil {
		return 0, nil, unanswered(call.URL.Host, err)
	}
	return response.StatusCode, body, nil
}

func unanswered(host string, err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok { // its text has the whole URL
		err = failure.Err
	}
	return fault.New(fault.TokenRequestFailed, "no usable answer from %s: %s", host, safetext.Line(err.Error())).
		Then("check the endpoint, the network and HTTPS_PROXY")
}

// refused quotes a service's reason, which may echo what it was sent.
func (r *request) refused(host string, status int, code, description string) error {
	reason := redact.New(r.secrets...).String(strings.TrimSpace(code + " " + description))
	for _, secret := range r.secrets {
		if secret != "" && len(secret) < redact.MinLength && strings.Contains(reason, secret) {
			reason = redact.Mask
		}
	}
	if status/100 == 3 {
		reason = "a redirect, which is never followed"
	}
	reason = ansi.Truncate(safetext.Line(cmp.Or(reason, http.StatusText(status))), longestReason, "...")
	return fault.New(fault.TokenRequestFailed, "%s answered %d: %s", host, status, reason).
		Then("check the identity's auth settings and its secrets")
}

// A metadataCall asks a cloud's link-local service for a token. It carries no secret.
type metadataCall struct {
	base, path string
	query      url.Values
	header     http.Header
}

// checkMetadata also allows plain HTTP to where the clouds put their services.
func checkMetadata(base string) error {
	u, err := url.Parse(base)
	if err == nil && u.User == nil &&
		(u.Hostname() == gcpMetadataHost || net.ParseIP(u.Hostname()).IsLinkLocalUnicast()) {
		return nil
	}
	return netaddr.CheckSecureURL(base)
}

// metadata never uses a proxy, which would see the token, or answer with its own machine's.
func (r *request) metadata(ctx context.Context, m metadataCall) (credential, error) {
	if err := checkMetadata(m.base); err != nil {
		return credential{}, badOverride(err)
	}
	call, err := http.NewRequestWithContext(
		ctx,
		http.MethodGet,
		strings.TrimSuffix(m.base, "/")+m.path+"?"+m.query.Encode(),
		nil,
	)
	if err != nil {
		return credential{}, err
	}
	call.Header = m.header
	direct := egress.Outbound(r.Host)
	direct.Proxy = nil
	status, body, err := send(httpclient.Client(direct, metadataTimeout), call)
	if err != nil {
		return credential{}, err
	}
	var answer struct {
		Token       string      `json:"access_token"`
		ExpiresIn   json.Number `json:"expires_in"` // Azure quotes its numbers
		ExpiresOn   json.Number `json:"expires_on"`
		Error       string      `json:"error"`
		Description string      `json:"error_description"`
	}
	err = json.Unmarshal(body, &answer)
	r.secrets = append(r.secrets, answer.Token)
	if status != http.StatusOK {
		return credential{}, r.refused(call.URL.Host, status, answer.Error, answer.Description)
	}
	if err != nil || answer.Token == "" {
		return credential{}, unanswered(call.URL.Host, errors.New("it holds no access_token"))
	}
	token := credential{Credential: Credential{Kind: "bearer"}, Value: answer.Token}
	if at, err := answer.ExpiresOn.Int64(); err == nil { // Azure's expires_in counts from when it cached the token
		token.ExpiresAt = expiry(time.Unix(at, 0))
	} else if seconds, err := answer.ExpiresIn.Int64(); err == nil {
		token.ExpiresAt = expiry(time.Now().Add(time.Duration(seconds) * time.Second))
	}
	return token, nil
}

// expiry drops a time that JSON cannot hold.
func expiry(at time.Time) time.Time {
	at = at.UTC()
	if at.Year() < 0 || at.Year() > 9999 {
		return time.Time{}
	}
	return at.Truncate(time.Second)
}
