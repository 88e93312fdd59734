// Package httpclient asks a server whose answer decides whether a task runs, or tells one how a task ended.
package httpclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

const largestReply = 1 << 20

// Client follows no redirect, which could lead off TLS or take a secret to another party.
func Client(transport *http.Transport, timeout time.Duration) *http.Client {
	return &http.Client{
		Transport: transport, Timeout: timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// JSON gets address, or posts a body to it, and decodes the answer into reply.
// It uses the proxy and the certificate authorities that host names.
func JSON(ctx context.Context, host proc.Env, address string, body []byte, timeout time.Duration, reply any) error {
	response, err := send(ctx, host, address, body, timeout)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return refusal(response)
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, largestReply)).Decode(reply); err != nil {
		return fmt.Errorf("%s did not answer with the expected JSON, within 1 MiB: %w", response.Request.URL.Host, err)
	}
	return nil
}

// Post sends JSON to a receiver, and takes any 2xx status as success.
func Post(ctx context.Context, host proc.Env, address string, body []byte, timeout time.Duration) error {
	response, err := send(ctx, host, address, body, timeout)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return refusal(response)
	}
	return nil
}

func refusal(response *http.Response) error {
	return fmt.Errorf("%s answered with status %d", response.Request.URL.Host, response.StatusCode)
}

func send(
	ctx context.Context,
	host proc.Env,
	address string,
	body []byte,
	timeout time.Duration,
) (*http.Response, error) {
	if err := netaddr.CheckSecureURL(address); err != nil {
		return nil, err
	}
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := Client(egress.Outbound(host), timeout).Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok { // its text has the query, which may hold a token
		return nil, fmt.Errorf("%s: %w", request.URL.Host, failure.Err)
	}
	return response, err
}
