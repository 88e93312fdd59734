package egress

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"time"
)

const (
	// maxRequest bounds a request that the broker must read whole. The vendors take less.
	maxRequest = 128 << 20
	// abandonedGrace is how long the broker waits for the count of an answer whose client has left.
	abandonedGrace = 2 * time.Minute
)

// post passes on a request that may be billed. The broker serves until ctx ends.
func (b *broker) post(ctx context.Context, w http.ResponseWriter, r *http.Request, proxy *httputil.ReverseProxy) {
	body, err := b.readBody(w, r)
	if err != nil {
		http.Error(w, "landrail: the key broker cannot read the request: "+err.Error(), http.StatusBadRequest)
		return
	}
	if b.Meter == nil {
		stream(w, r, b.to, proxy)
		return
	}
	request, err := b.Meter.admit(r.Context(), r.URL.Path, body)
	if err != nil {
		status := http.StatusInternalServerError
		if errors.Is(err, ErrCeiling) {
			status = http.StatusPaymentRequired
		}
		http.Error(w, "landrail: "+err.Error(), status)
		return
	}
	if b.Meter.limited() { // a request that the client abandons is billed all the same
		detached, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(r.Context(), func() { time.AfterFunc(abandonedGrace, cancel) })()
		r = r.WithContext(valuesOf{Context: detached, values: r.Context()})
	}
	defer func() { request.end(r.Context().Err() != nil) }()
	proxy.ModifyResponse = func(response *http.Response) error {
		request.watch(response)
		return searchable(response)
	}
	stream(w, r, b.to, proxy)
}

// valuesOf is a context with another's values. The reverse proxy needs the
// server's to pass on a broken answer as broken.
type valuesOf struct {
	context.Context
	values context.Context
}

func (c valuesOf) Value(key any) any { return context.WithoutCancel(c.values).Value(key) }

// readBody returns the request's body as it will be sent, or nil if the broker has no need of it.
func (b *broker) readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if b.Restore == nil && !b.Meter.limited() {
		return nil, nil
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	if err != nil {
		return nil, err
	}
	if b.Restore != nil {
		body = b.Restore(body)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.ContentLength = int64(len(body))
	r.TransferEncoding = nil
	return body, nil
}
