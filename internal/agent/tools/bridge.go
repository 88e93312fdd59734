// Package tools offers tools to the agent of one call, as MCP over HTTP on a
// port inside its sandbox. It serves the tools that it is given and nothing else.
package tools

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/netutil"

	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/sandbox"
)

// Variable holds the bridge's address in the agent's environment.
const Variable = "LANDRAIL_BRIDGE"

// Together these bound the memory that an agent can make us hold.
const (
	maxFrame       = 1 << 20
	maxConnections = 16
)

// A Tool is one thing that an agent can ask us to do.
type Tool struct {
	Name, Description string
	// Schema is a JSON Schema of type object. It informs the agent, and is not enforced.
	Schema json.RawMessage
	// Call gets a JSON object, and must return soon after ctx ends. Calls never
	// overlap. The agent reads the text, or else the error.
	Call func(ctx context.Context, arguments json.RawMessage) (string, error)
}

// A Bridge serves one sandbox.
type Bridge struct {
	tools []Tool
	// path is a secret, since a port on the host is open to every user of the machine.
	path     string
	listener net.Listener // nil where the sandbox has a loopback of its own
	calling  sync.Mutex
}

// Open listens on the host only if backend has no loopback of its own. The caller closes the Bridge.
func Open(backend sandbox.Backend, tools []Tool) (_ *Bridge, err error) {
	b := &Bridge{tools: tools, path: "/" + rand.Text()}
	if sandbox.Unmounted(backend) {
		b.listener, err = sandbox.Listen(backend)
	}
	return b, err
}

// Close closes what Open opened.
func (b *Bridge) Close() {
	if b.listener != nil {
		b.listener.Close()
	}
}

// URL is the address at which the sandbox finds the Bridge.
func (b *Bridge) URL() string {
	if b.listener != nil {
		return "http://" + b.listener.Addr().String() + b.path
	}
	return "http://127.0.0.1:" + strconv.Itoa(netaddr.BridgePort) + b.path
}

// Port goes into the sandbox's Spec. Once it is no longer served, no tool is running or can start.
func (b *Bridge) Port() sandbox.Port {
	return sandbox.Port{Number: netaddr.BridgePort, Listener: b.listener, Serve: b.serve}
}

func (b *Bridge) serve(ctx context.Context, listener net.Listener) {
	ctx, cancel := context.WithCancel(ctx)
	server := &http.Server{
		Handler:           b.handler(ctx),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    16 << 10,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	context.AfterFunc(ctx, func() { server.Close() })
	_ = server.Serve(netutil.LimitListener(listener, maxConnections)) // only ever reports that the listener is gone
	cancel()
	b.calling.Lock() // waits for the tool that is running
	defer b.calling.Unlock()
}

func (b *Bridge) handler(alive context.Context) http.HandlerFunc {
	server := mcp.NewServer(&mcp.Implementation{Name: "landrail", Version: "1"},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	for _, tool := range b.tools {
		server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema},
			func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				text, err := b.call(alive, tool, request.Params.Arguments)
				if err != nil {
					text = err.Error()
				}
				return &mcp.CallToolResult{
					Content: []mcp.Content{&mcp.TextContent{Text: text}},
					IsError: err != nil,
				}, nil
			})
	}
	protocol := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxFrame})
	return func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.URL.Path), []byte(b.path)) != 1 {
			http.NotFound(w, r)
			return
		}
		// So that a plain POST works, from a script that knows no more of MCP.
		r.Header.Set("Content-Type", "application/json")
		r.Header.Set("Accept", "application/json, text/event-stream")
		protocol.ServeHTTP(w, r)
	}
}

func (b *Bridge) call(ctx context.Context, tool Tool, arguments json.RawMessage) (string, error) {
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	if arguments[0] != '{' {
		return "", errors.New("the arguments must be a JSON object")
	}
	b.calling.Lock()
	defer b.calling.Unlock()
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return tool.Call(ctx, arguments)
}
