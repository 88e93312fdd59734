package report

import (
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/landrail/landrail/internal/run"
)

// mcpRows list the calls to the user's MCP servers. Unless full is set, calls that are alike share a row.
func (r *Report) mcpRows(full bool) (rows []Row) {
	const argumentColumns = 200
	var alike []run.MCPCall
	counts := map[run.MCPCall]int{}
	for _, call := range r.MCPCalls {
		if !full {
			call.Arguments = ""
		}
		if counts[call]++; !slices.Contains(alike, call) {
			alike = append(alike, call)
		}
	}
	for _, call := range alike {
		row := Row{
			Text:     fmt.Sprintf("%s.%s, by %s: %s", call.Server, call.Tool, call.Agent, describeMCPCall(call)),
			Quote:    ansi.Truncate(call.Arguments, argumentColumns, "…"),
			Verbatim: true,
		}
		if counts[call] > 1 {
			row.Text += fmt.Sprintf(" (%d calls)", counts[call])
		}
		rows = append(rows, row)
	}
	return labelled("mcp", rows)
}

func describeMCPCall(call run.MCPCall) string {
	text := map[run.MCPDecision]string{
		run.MCPReadOnly: "read-only",
		run.MCPListed:   "allowed by `mcp_allow`",
		run.MCPYolo:     "allowed by `approval: yolo`",
		run.MCPAllowed:  "allowed by you",
		run.MCPDenied:   "not allowed, so not sent",
		run.MCPRefused:  "not sent, because its arguments held a secret or were too long",
	}[call.Decision]
	switch {
	case call.Result == run.MCPFailed:
		return text + ", and failed"
	case call.Result == "" && call.Decision.Sent():
		return text + ", and sent with no answer recorded"
	}
	return text
}
