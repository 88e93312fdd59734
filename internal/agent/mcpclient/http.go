package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// A courier adds a server's headers to its requests, and sends none to any other origin.
type courier struct {
	alive   context.Context
	origin  *url.URL
	headers map[string]string
	next    http.RoundTripper
	// failure is why the last request failed, in words that leave out the address's path and query.
	failure atomic.Pointer[error]
}

// dial returns the way to a remote server. Its requests end when alive does.
func (c *Connection) dial(alive context.Context, way transport) mcp.Transport {
	origin, _ := url.Parse(c.url) // Servers has checked it
	carrier := &courier{alive: alive, origin: origin, headers: c.headers, next: egress.Outbound(c.host)}
	c.failure = func() error {
		if failure := carrier.failure.Load(); failure != nil {
			return *failure
		}
		return nil
	}
	client := &http.Client{Transport: carrier}
	if way == sse {
		return &mcp.SSEClientTransport{Endpoint: c.url, HTTPClient: client, MaxEventSize: maxFrame}
	}
	return &mcp.StreamableClientTransport{
		Endpoint: c.url, HTTPClient: client, MaxEventSize: maxFrame, DisableStandaloneSSE: true,
	}
}

// RoundTrip implements http.RoundTripper.
func (c *courier) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.send(request)
	failure := err
	if err == nil {
		failure = c.refusal(response.StatusCode)
	}
	if request.Method != http.MethodDelete { // which only says goodbye
		c.failure.Store(&failure)
	}
	return response, err
}

func (c *courier) send(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != c.origin.Scheme || request.URL.Host != c.origin.Host {
		return nil, fmt.Errorf("it points to %s://%s, and its credentials go only to %s",
			request.URL.Scheme, request.URL.Host, c.origin.Host)
	}
	ctx, cancel := context.WithCancel(request.Context())
	context.AfterFunc(c.alive, cancel)
	request = request.Clone(ctx)
	for name, value := range c.headers {
		request.Header.Set(name, value)
	}
	response, err := c.next.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be reached: %w", c.origin.Host, err)
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") { // whose events are bounded
		response.Body = http.MaxBytesReader(nil, response.Body, maxFrame)
	}
	return response, nil
}

func (c *courier) refusal(status int) error {
	switch {
	case status == http.StatusUnauthorized && len(c.headers) == 0:
		return fmt.Errorf("%s asks for a login, and landrail cannot use a CLI's OAuth login; "+
			"put a token in the server's Authorization header", c.origin.Host)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("%s refused its credentials with status %d; it needs a valid token in its headers, "+
			"since landrail cannot use a CLI's OAuth login", c.origin.Host, status)
	}
	return nil
}

// runHeadersHelper adds the headers that the command in a server's settings prints.
func (c *Connection) runHeadersHelper(ctx context.Context) error {
	if c.headersHelper == "" {
		return nil
	}
	output, err := proc.Output(ctx, proc.Command{
		Args: []string{"/bin/sh", "-c", c.headersHelper},
		Dir:  c.folder.Dir,
		Env:  c.host.With("CLAUDE_CODE_MCP_SERVER_NAME="+c.Name, "CLAUDE_CODE_MCP_SERVER_URL="+c.url),
		// What it says may hold a credential that is not known yet.
		Stderr: proc.NewTail(0),
	})
	if err != nil {
		return fmt.Errorf("its headersHelper failed: %w", err)
	}
	var headers map[string]string
	if json.Unmarshal(output, &headers) != nil {
		return errors.New("its headersHelper did not print a JSON object of strings")
	}
	for name, value := range headers {
		c.setHeader(name, value)
	}
	c.options.Learn(c.Secrets()...)
	return nil
}
