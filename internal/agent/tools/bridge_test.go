package tools

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// served serves one tool on the host's loopback. end returns when serving has.
func served(t *testing.T, call func(context.Context, json.RawMessage) (string, error)) (url string, end func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	b := &Bridge{tools: []Tool{{Name: "only", Schema: json.RawMessage(`{"type":"object"}`), Call: call}}, path: "/secret", listener: listener}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		b.Port().Serve(ctx, listener)
	}()
	end = func() { cancel(); <-done }
	t.Cleanup(end)
	return b.URL(), end
}

// post returns the answer, or else what went wrong.
func post(url, body string) string {
	response, err := http.Post(url, "text/plain", strings.NewReader(body))
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return string(answer)
}

func frame(arguments string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"only","arguments":` + arguments + `}}`
}

func TestBadRequestsReachNoToolAndServingGoesOn(t *testing.T) {
	var calls atomic.Int32
	url, _ := served(t, func(context.Context, json.RawMessage) (string, error) { calls.Add(1); return "called", nil })
	post(strings.TrimSuffix(url, "secret"), frame("{}"))
	for _, body := range []string{"", "{", "[]", frame("[]"), frame(`{"a":"` + strings.Repeat("a", maxFrame) + `"}`)} {
		post(url, body)
	}
	if answer := post(url, frame(" {}")); !strings.Contains(answer, `"called"`) || calls.Load() != 1 {
		t.Errorf("%d calls, and then %s", calls.Load(), answer)
	}
}

func TestNoToolOutlivesTheBridge(t *testing.T) {
	var returned atomic.Bool
	begun := make(chan struct{})
	url, end := served(t, func(ctx context.Context, _ json.RawMessage) (string, error) {
		defer returned.Store(true)
		close(begun)
		<-ctx.Done()
		return "", ctx.Err()
	})
	go post(url, frame("{}"))
	<-begun
	if end(); !returned.Load() {
		t.Error("the tool is still running")
	}
}
