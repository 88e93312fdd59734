package egress

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/redact"
)

// Placeholder is what a sandboxed program holds in place of the key.
const Placeholder = "landrail-placeholder-not-a-key"

// A Broker adds a key to the requests for one upstream.
type Broker struct {
	Upstream string // a base URL, with an optional path
	Header   string // such as "x-api-key" or "Authorization"
	Scheme   string // "" or a word to put before the key, such as "Bearer"
	Key      string
	Meter    *Meter // may be nil
	// PathSecrets are credentials in Upstream's path, which then stays on the host.
	PathSecrets []string
	// Restore, if set, changes the body of each POST before it is passed on.
	Restore func(body []byte) []byte
	// Troubled, if set, is told of each POST that is answered with 429 or a server's error.
	Troubled func(status int)
	// Keyless sends no credential, and then allows plain http on a local network. Header is still
	// where the client presents its placeholder.
	Keyless bool
	// Authorize, if set, gives each request its credential, in place of Key.
	Authorize Authorizer
	// Permits, if set, decides which requests pass. The path is as it was sent, without the upstream's own.
	Permits func(method, path string, query url.Values) bool
}

// droppedHeaders never pass from the client to the upstream.
var droppedHeaders = []string{
	// The client's own credentials.
	"Authorization", "Cookie", "X-Api-Key", "Api-Key", "X-Goog-Api-Key",
	// What a front end may route by, in place of the URL.
	"X-Host", "X-Original-Url", "X-Rewrite-Url", "X-Forwarded-Server", "X-Http-Method-Override",
	"X-Http-Method", "X-Method-Override",
	// What would give an answer that cannot be searched for the key.
	"Accept-Encoding", "Range", "Connection", "Upgrade",
}

// credentialParameters are the query parameters that carry a client's credentials.
var credentialParameters = []string{"key", "api_key", "api-key", "access_token"}

type broker struct {
	Broker
	upstream *url.URL
	to       netaddr.Endpoint
	network  *network
	// hiddenPath comes before the path of each request, where the client may not know it.
	hiddenPath url.URL
	token      string // "" where only one sandbox can reach it
}

// ParseUpstream refuses a base URL that a Broker cannot send a key to. Its error names only the host.
func ParseUpstream(rawURL string) (*url.URL, error) {
	_, upstream, err := parseUpstream(rawURL, false)
	return upstream, err
}

// ParseKeylessUpstream is ParseUpstream for a Broker that is Keyless.
func ParseKeylessUpstream(rawURL string) (*url.URL, error) {
	_, upstream, err := parseUpstream(rawURL, true)
	return upstream, err
}

func parseUpstream(rawURL string, keyless bool) (netaddr.Endpoint, *url.URL, error) {
	to, upstream, err := netaddr.ParseURL(rawURL)
	switch {
	case err != nil:
	case upstream.User != nil || upstream.RawQuery != "" || upstream.Fragment != "":
		err = fault.New(fault.InvalidConfig, "the base URL for %s has a user name, a query or a fragment", to).
			Then("write base_url with a host and a path only")
	case upstream.Scheme == "http" && keyless && !onLocalNetwork(to):
		err = fault.New(fault.InvalidConfig, "your code would travel unencrypted to %s, outside your network", to).
			Then("use an https base_url, the server's private IP address, or a tunnel on 127.0.0.1")
	case upstream.Scheme == "http" && !keyless && !to.Loopback():
		err = fault.New(fault.InvalidConfig, "the key would travel unencrypted to %s", to).
			Then("use an https base_url, or a tunnel on 127.0.0.1")
	}
	return to, upstream, err
}

func newBroker(b Broker, n *network) (*broker, error) {
	to, upstream, err := parseUpstream(b.Upstream, b.Keyless)
	if err != nil {
		return nil, err
	}
	b.Key = strings.TrimSpace(b.Key)
	switch {
	case !httpguts.ValidHeaderFieldName(b.Header):
		return nil, fault.New(fault.InvalidConfig, "%q is not a header name", b.Header)
	case b.Keyless || b.Authorize != nil:
	case b.Key == "" || !httpguts.ValidHeaderFieldValue(b.Key):
		return nil, fault.New(fault.AuthMissing, "the key for %s is empty or holds a control character", to).
			Then("set the variable that key_env names again")
	}
	opened := &broker{Broker: b, upstream: upstream, to: to, network: n}
	if len(b.PathSecrets) > 0 {
		opened.hiddenPath = url.URL{Path: upstream.Path, RawPath: upstream.EscapedPath()}
		upstream.Path = ""
		upstream.RawPath = ""
	}
	return opened, nil
}

func (b *broker) serve(ctx context.Context, listener net.Listener) {
	// The user named the upstream, so no address rule applies to it.
	transport := &http.Transport{
		Proxy: func(r *http.Request) (*url.URL, error) { return b.network.proxyFor(r.URL) },
		DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
			conn, err := b.network.dial(ctx, network, address)
			if err == nil {
				context.AfterFunc(ctx, func() { conn.Close() })
			}
			return conn, err
		},
		ForceAttemptHTTP2:   true,
		TLSHandshakeTimeout: connectTimeout,
		IdleConnTimeout:     time.Minute,
	}
	if b.upstream.Scheme == "https" {
		transport.TLSClientConfig = &tls.Config{RootCAs: b.network.roots()}
	}
	redactor := redact.New(append([]string{b.Key}, b.PathSecrets...)...)
	var sender http.RoundTripper = transport
	if b.Authorize != nil {
		sender = authorizing{next: transport, authorize: b.Authorize, redactor: redactor}
	}
	serveHTTP(ctx, listener, func(w http.ResponseWriter, r *http.Request) {
		if !b.admits(r) {
			http.Error(w, "landrail: the key broker needs this call's placeholder key", http.StatusUnauthorized)
			return
		}
		if !b.covers(r) {
			http.Error(w, "landrail: the key broker serves only requests below its base URL", http.StatusForbidden)
			return
		}
		if strings.EqualFold(
			r.Header.Get("Upgrade"),
			"websocket",
		) { // At this status, Codex turns to plain HTTP at once.
			http.Error(w, "landrail: the key broker serves no WebSockets", http.StatusUpgradeRequired)
			return
		}
		if !b.permits(r) {
			http.Error(w, "landrail: the key broker passes on only requests to a model", http.StatusForbidden)
			return
		}
		proxy := &httputil.ReverseProxy{Transport: sender, Rewrite: b.rewrite, ModifyResponse: searchable}
		scrubbed := newScrubber(b.watchForTrouble(w, r), redactor)
		if r.Method == http.MethodPost {
			b.post(ctx, scrubbed, r, proxy)
		} else {
			stream(scrubbed, r, b.to, proxy)
		}
		scrubbed.finish()
	})
}

// covers reports whether r stays below the upstream's path, however a server
// decodes or normalises it.
func (b *broker) covers(r *http.Request) bool {
	if r.Method == http.MethodConnect || r.Method == http.MethodTrace || r.URL.Opaque != "" {
		return false
	}
	path := r.URL.Path
	climbs := slices.Contains(strings.Split(path, "/"), "..") || strings.ContainsAny(path, `\;%`)
	return !climbs && strings.HasPrefix(path+"/", strings.TrimSuffix(b.upstream.Path, "/")+"/")
}

func (b *broker) permits(r *http.Request) bool {
	if b.Permits == nil {
		return true
	}
	path, below := strings.CutPrefix(r.URL.EscapedPath(), strings.TrimSuffix(b.upstream.EscapedPath(), "/"))
	query, err := url.ParseQuery(r.URL.RawQuery)
	return below && err == nil && b.Permits(r.Method, path, query)
}

func (b *broker) rewrite(p *httputil.ProxyRequest) {
	out := p.Out
	out.URL = &url.URL{
		Scheme: b.upstream.Scheme, Host: b.upstream.Host,
		Path: b.hiddenPath.Path + out.URL.Path, RawPath: b.hiddenPath.RawPath + out.URL.EscapedPath(),
		RawQuery: out.URL.RawQuery,
	}
	out.Host = ""
	out.Trailer = nil
	if query := out.URL.Query(); slices.ContainsFunc(credentialParameters, query.Has) {
		for _, name := range credentialParameters {
			query.Del(name)
		}
		out.URL.RawQuery = query.Encode()
	}
	for _, name := range droppedHeaders {
		out.Header.Del(name)
	}
	out.Header.Del(b.Header)
	if !b.Keyless && b.Authorize == nil {
		out.Header.Set(b.Header, strings.TrimSpace(b.Scheme+" "+b.Key))
	}
}

// searchable refuses an answer in which the key could pass unseen. The
// transport has already unpacked gzip, the one encoding that it asks for.
func searchable(response *http.Response) error {
	encoding := response.Header.Get("Content-Encoding")
	if response.StatusCode == http.StatusSwitchingProtocols || encoding != "" && encoding != "identity" {
		return errors.New("it answered in an encoding that was not asked for")
	}
	// Scrubbing changes the length.
	response.Header.Del("Content-Length")
	return nil
}
