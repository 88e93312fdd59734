package step

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/agent/mcpclient"
	"github.com/landrail/landrail/internal/agent/runner"
	"github.com/landrail/landrail/internal/agent/tools"
	"github.com/landrail/landrail/internal/base/checksum"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/run"
)

// maxBridgeName leaves room for a CLI's prefix, mcp__landrail__, in the 64 characters that models take for a tool.
const maxBridgeName = 49

var notInToolName = lazyregexp.New(`[^A-Za-z0-9_]`)

// MCPServers returns the servers that a profile names, or why a run with these terms cannot have them.
// It starts nothing and opens no connection.
func MCPServers(host proc.Env, terms run.Terms, profile agent.Profile) ([]mcpclient.Server, error) {
	if terms.Team != "" && len(profile.MCP) > 0 {
		return nil, fault.New(fault.UnsupportedCapability,
			"the MCP servers of agent %s cannot work across machines", profile.Name).
			Then("add --local to run it on your machine, or remove agents.%s.mcp", profile.Name)
	}
	return mcpclient.Servers(host, profile, mcpclient.Place{Root: terms.Root, InPlace: terms.InPlace})
}

// tryServers connects once to the servers of each agent that has a role, so that
// a reviewer's broken server is found before the implementer is paid.
func (p *Performer) tryServers(ctx context.Context, state run.State) error {
	tried := map[string]bool{}
	for _, part := range state.Assignments() {
		if tried[part.Profile.Name] {
			continue
		}
		tried[part.Profile.Name] = true
		connections, err := p.connectServers(ctx, state.Terms, part.Profile)
		if err != nil {
			return err
		}
		mcpclient.CloseAll(connections)
	}
	return nil
}

func (p *Performer) connectServers(
	ctx context.Context,
	terms run.Terms,
	profile agent.Profile,
) ([]*mcpclient.Connection, error) {
	if _, onWorker := p.deps.Operator.(WorkerOperator); onWorker && len(profile.MCP) > 0 {
		return nil, fault.New(fault.UnsupportedCapability,
			"a worker cannot offer the MCP servers of its agent %s", profile.Name).
			Then("remove agents.%s.mcp from the worker's config.yaml", profile.Name)
	}
	servers, err := MCPServers(p.deps.Env, terms, profile)
	if err != nil || len(servers) == 0 {
		return nil, err
	}
	p.deps.Activity("connecting to MCP servers: " + strings.Join(profile.MCP, ", "))
	return mcpclient.ConnectAll(ctx, servers, mcpclient.Options{
		Scratch:  Scratch(p.deps.Paths),
		Redactor: p.deps.Redactor,
		Learn: func(secrets ...string) {
			p.deps.Secrets.AddGuessed(secrets...)
			p.deps.Redactor.AddGuessed(secrets...)
		},
	})
}

// callServers are the user's MCP servers as one call's agent has them.
type callServers struct {
	connections []*mcpclient.Connection
	warnings    []string
	// keeper asks the person and writes the log. It is set before the agent starts.
	keeper *gatekeeper
}

// addServers gives a call the tools of its profile's servers. The caller closes the result, unless there is an error.
func (p *Performer) addServers(ctx context.Context, state run.State, call *runner.Call) (*callServers, error) {
	connections, err := p.connectServers(ctx, state.Terms, call.Profile)
	if err != nil {
		return nil, err
	}
	servers := &callServers{connections: connections}
	unknown := slices.Clone(call.Profile.MCPAllow)
	for _, connection := range connections {
		servers.warnings = append(servers.warnings, connection.Warnings...)
		before := len(call.Tools)
		for _, tool := range connection.Tools {
			t := serverTool{Tool: tool, servers: servers, connection: connection}
			t.listed = slices.Contains(call.Profile.MCPAllow, t.label())
			unknown = slices.DeleteFunc(unknown, func(label string) bool { return label == t.label() })
			if tool.ReadOnly || call.Role == agent.Implementer {
				call.Tools = append(call.Tools, tools.Tool{
					Name: bridgeName(
						t.label(),
						call.Tools,
					),
					Description: tool.Description,
					Schema:      tool.Schema,
					Call:        t.call,
				})
			}
		}
		if connection.Instructions != "" && len(call.Tools) > before {
			call.Prompt = fmt.Sprintf("# The MCP server %s\n\nIts tools come through the MCP server landrail, "+
				"under names that start with its own. It says of them:\n\n> %s\n\n%s",
				connection.Name, strings.ReplaceAll(connection.Instructions, "\n", "\n> "), call.Prompt)
		}
	}
	if call.Role == agent.Implementer {
		call.Prompt += describeEarlierActions(state.MCPCalls)
	}
	for _, label := range unknown {
		servers.warnings = append(servers.warnings, "`mcp_allow` lists "+label+", but the server offers no such tool")
	}
	return servers, nil
}

// watch makes keeper the way to the person and the log, and gives it the warnings so far.
func (s *callServers) watch(keeper *gatekeeper) {
	s.keeper = keeper
	keeper.mu.Lock()
	defer keeper.mu.Unlock()
	for _, warning := range s.warnings {
		keeper.warn(warning)
	}
}

func (s *callServers) close() { mcpclient.CloseAll(s.connections) }

// bridgeName turns SERVER.TOOL into a name that every model takes, and that no other tool has.
func bridgeName(label string, others []tools.Tool) string {
	name := notInToolName().ReplaceAllString(label, "_")
	taken := func(other tools.Tool) bool { return other.Name == name }
	for salt := label; len(name) > maxBridgeName || slices.ContainsFunc(others, taken); salt += "." {
		digest := checksum.Of([]byte(salt))
		suffix := "_" + digest[len(digest)-6:]
		name = name[:min(len(name), maxBridgeName-len(suffix))] + suffix
	}
	return name
}
