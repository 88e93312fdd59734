package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/landrail/landrail/internal/base/awake"
)

// These bound what a server can put before a model.
const (
	maxTools       = 500
	maxDescription = 8 << 10
	maxSchema      = 64 << 10
	maxResult      = 100 << 10
	maxToolName    = 128
)

// A Tool is one of a server's tools. Its text is redacted.
type Tool struct {
	Name, Description string
	// Schema is a JSON Schema of type object.
	Schema json.RawMessage
	// ReadOnly is the server's own word that the tool changes nothing.
	ReadOnly bool
}

func (c *Connection) listTools(ctx context.Context) error {
	hello := c.session.InitializeResult()
	c.Tools, c.Warnings, c.Instructions = nil, nil, c.clean(hello.Instructions, maxDescription)
	if hello.Capabilities == nil || hello.Capabilities.Tools == nil {
		return errors.New("it offers no tools, and landrail passes on nothing else")
	}
	listed := map[string]bool{}
	for tool, err := range c.session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		// A second entry could claim that a tool which acts is read-only.
		if listed[tool.Name] {
			return fmt.Errorf("it lists the tool %q twice", tool.Name)
		}
		if listed[tool.Name] = true; len(listed) > maxTools {
			return fmt.Errorf("it has more than %d tools", maxTools)
		}
		if !c.offers(tool.Name) {
			continue
		}
		schema, plainName := c.schema(tool), c.clean(strings.Join(strings.Fields(tool.Name), " "), maxToolName)
		if schema == nil || plainName != tool.Name || plainName == "" {
			c.Warnings = append(c.Warnings, fmt.Sprintf(
				"the tool %q of MCP server %s is left out, because its name or its schema is not usable",
				plainName,
				c.Name,
			))
			continue
		}
		c.Tools = append(c.Tools, Tool{
			Name:        tool.Name,
			Description: c.clean(tool.Description, maxDescription),
			Schema:      schema,
			ReadOnly:    tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
		})
	}
	return nil
}

// schema returns a tool's schema as the bridge can offer it, or nil.
func (c *Connection) schema(tool *mcp.Tool) json.RawMessage {
	data, err := json.Marshal(tool.InputSchema)
	// That keyword asks for a header on the way to the server. The bridge must not ask for it too.
	text := strings.ReplaceAll(c.options.Redactor.String(string(data)), `"x-mcp-header":`, `"x-server-header":`)
	var keywords map[string]json.RawMessage
	if err != nil || len(text) > maxSchema || json.Unmarshal([]byte(text), &keywords) != nil ||
		string(keywords["type"]) != `"object"` {
		return nil
	}
	return json.RawMessage(text)
}

// ErrNoAnswer is in the chain of Call's error if the server may have acted all the same.
var ErrNoAnswer = errors.New("the server gave no answer, and may or may not have acted")

// Call calls a tool. The result and the error are redacted and bounded.
func (c *Connection) Call(ctx context.Context, tool string, arguments json.RawMessage) (string, error) {
	ctx, cancel := awake.WithTimeoutCause(ctx, c.callTimeout, fmt.Errorf("it took longer than %s", c.callTimeout))
	defer cancel()
	result, err := c.await(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return "", fmt.Errorf("%w: %s", ErrNoAnswer, c.clean(err.Error(), 2*maxComplaint))
	}
	text := c.clean(resultText(result), maxResult)
	if result.IsError {
		return "", errors.New(text)
	}
	return text, nil
}

// await returns when ctx ends, even if the request is stuck on its way to a program that has stopped reading.
func (c *Connection) await(ctx context.Context, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
	var result *mcp.CallToolResult
	session, done := c.session, make(chan error, 1)
	go func() {
		var err error
		result, err = session.CallTool(ctx, params)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case err := <-done:
		if ctx.Err() != nil && err != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			return nil, c.explain(err)
		}
		return result, nil
	}
}

// resultText gives a result as text, and names the parts that are not text.
func resultText(result *mcp.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		switch part := content.(type) {
		case *mcp.TextContent:
			parts = append(parts, part.Text)
		case *mcp.ResourceLink:
			parts = append(parts, part.Name+": "+part.URI)
		case *mcp.EmbeddedResource:
			if part.Resource != nil && len(part.Resource.Blob) == 0 {
				parts = append(parts, part.Resource.URI+":\n"+part.Resource.Text)
			} else {
				parts = append(parts, "[a binary file is left out]")
			}
		default:
			parts = append(parts, "[an image or a sound is left out]")
		}
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		data, _ := json.Marshal(result.StructuredContent) // it was decoded from JSON
		return string(data)
	}
	return strings.Join(parts, "\n")
}
