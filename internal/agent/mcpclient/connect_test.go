package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/redact"
)

func connectTo(t *testing.T, settings string, variables ...string) (*Connection, error) {
	t.Helper()
	servers, err := serversIn(t, "claude", `{"mcpServers": {"s": `+settings+`}}`, variables...)
	if err != nil {
		t.Fatal(err)
	}
	redactor := redact.New()
	options := Options{Scratch: t.TempDir() + "/scratch", Redactor: redactor, Learn: redactor.Add}
	connections, err := ConnectAll(t.Context(), servers, options)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { CloseAll(connections) })
	return connections[0], nil
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAServerThatCannotBeUsedSaysWhy(t *testing.T) {
	var strayed atomic.Bool
	elsewhere := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Store(true) }))
	moved := serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect))
	login := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
	}))
	for _, test := range []struct{ settings, want, timeout string }{
		{
			`{"command": "sh", "args": ["-c", "echo bad $TOKEN >&2; exit 3"], "env": {"TOKEN": "sesame-xyzzy"}}`,
			"exit status 3\nbad [redacted]", "",
		},
		{`{"command": "sleep", "args": ["600"]}`, "did not answer within 50ms", "50"},
		{`{"type": "http", "url": "` + login + `"}`, "OAuth", ""},
		{`{"type": "http", "url": "` + moved + `"}`, "credentials go only to", ""},
	} {
		_, err := connectTo(t, test.settings, "MCP_TIMEOUT="+test.timeout)
		if !fault.Is(err, fault.MCPUnavailable) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s gave %v, want %q", test.settings, err, test.want)
		}
	}
	if strayed.Load() {
		t.Error("a request followed a redirect to another origin")
	}
}

func TestResultsAreRedactedAndBounded(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	schema, released := json.RawMessage(`{"type":"object"}`), make(chan struct{})
	defer close(released)
	server.AddTool(&mcp.Tool{Name: "flood", InputSchema: schema},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			text := &mcp.TextContent{Text: strings.Repeat("sesame-xyzzy ", 20_000)}
			return &mcp.CallToolResult{Content: []mcp.Content{text}}, nil
		})
	server.AddTool(&mcp.Tool{Name: "hang", InputSchema: schema},
		func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			select {
			case <-ctx.Done():
			case <-released:
			}
			return nil, context.Canceled
		})
	pick := func(*http.Request) *mcp.Server { return server }
	for kind, handler := range map[string]http.Handler{
		"http": mcp.NewStreamableHTTPHandler(pick, nil), "sse": mcp.NewSSEHandler(pick, nil),
	} {
		c, err := connectTo(t, `{"type": "`+kind+`", "url": "`+serve(t, handler)+`",
			"headersHelper": "echo '{\"Authorization\": \"Bearer sesame-xyzzy\"}'"}`)
		if err != nil {
			t.Fatal(kind, err)
		}
		text, err := c.Call(t.Context(), "flood", json.RawMessage("{}"))
		if err != nil || len(text) > maxResult+100 || strings.Contains(text, "sesame") ||
			!strings.Contains(text, "cut short") {
			t.Errorf("%s gave %d bytes, %.50q, %v", kind, len(text), text, err)
		}
		c.callTimeout = 20 * time.Millisecond
		if _, err := c.Call(t.Context(), "hang", json.RawMessage("{}")); !errors.Is(err, ErrNoAnswer) {
			t.Errorf("%s: a tool that hangs gave %v", kind, err)
		}
	}
}
