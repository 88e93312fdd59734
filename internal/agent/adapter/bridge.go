package adapter

import "time"

const (
	// bridgeName is the MCP server's name in a CLI's settings.
	bridgeName = "landrail"
	// bridgeTimeout outlasts any call, so that our limit on a tool is the one that binds.
	bridgeTimeout = 24 * time.Hour
)

// An mcpServer is the bridge in the settings of Claude Code, Gemini CLI and opencode.
type mcpServer struct {
	Type      string `json:"type"`
	URL       string `json:"url"`
	TimeoutMS int64  `json:"timeout"`
}

// mcpServers lists the request's bridge, if any, under a CLI's own word for HTTP.
func mcpServers(r Request, transport string) map[string]mcpServer {
	if r.Bridge == "" {
		return nil
	}
	return map[string]mcpServer{bridgeName: {Type: transport, URL: r.Bridge, TimeoutMS: bridgeTimeout.Milliseconds()}}
}
