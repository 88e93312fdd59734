package step

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/run"
)

// maxEarlierActions bounds how many of a run's MCP calls a prompt lists.
const maxEarlierActions = 30

// describeEarlierActions is the part of an implementer's prompt that lists what the run has already done outside
// the sandbox. A call that has no session, as after a crash or in a sealed run, could otherwise do it all again.
func describeEarlierActions(calls []run.MCPCall) string {
	var lines []string
	for _, call := range calls {
		if call.Decision.Sent() && call.Decision != run.MCPReadOnly {
			result := cmp.Or(string(call.Result), "no answer, so it may have acted")
			lines = append(lines, fmt.Sprintf("- %q (%s) %s\n", call.Server+"."+call.Tool, result, call.Arguments))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	if more := len(lines) - maxEarlierActions; more > 0 {
		lines = append([]string{fmt.Sprintf("- %d earlier calls\n", more)}, lines[more:]...)
	}
	return "\n# MCP calls that were already made\n\nThis run has already sent these calls, which act outside the " +
		"sandbox. Their effects remain, so do not repeat one unless the task needs it again.\n\n" +
		strings.Join(lines, "")
}
