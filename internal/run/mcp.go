package run

import (
	"slices"

	"github.com/landrail/landrail/internal/agent"
)

// An MCPCall is an agent's call of a tool on one of the user's MCP servers.
type MCPCall struct {
	// Agent is the agent that made the call.
	Agent string `json:"agent"`
	// Role is that agent's role.
	Role agent.Role `json:"role"`
	// Server is the server's name.
	Server string `json:"server"`
	// Tool is the server's name for the tool.
	Tool string `json:"tool"`
	// Arguments are the start of the arguments, as JSON. The log has them whole. A sealed run has them only there.
	Arguments string `json:"arguments,omitempty"`
	// Decision is `read_only`, `listed`, `yolo` or `allowed` for a call that was sent, and otherwise `denied` or
	// `refused`; see mcp-servers.md#what-is-recorded.
	Decision MCPDecision `json:"decision"`
	// Result is `ok` or `failed`. It is absent if the call was not sent, or if no answer came.
	Result MCPResult `json:"result,omitempty"`
}

// An MCPDecision says why a call was sent to its server, or why not.
type MCPDecision string

// The decisions.
const (
	MCPReadOnly MCPDecision = "read_only" // the server marks the tool as read-only
	MCPListed   MCPDecision = "listed"    // the profile lists the tool
	MCPYolo     MCPDecision = "yolo"      // the posture allows everything
	MCPAllowed  MCPDecision = "allowed"   // the person allowed this call
	MCPDenied   MCPDecision = "denied"    // the person denied it, or did not answer in time
	MCPRefused  MCPDecision = "refused"   // its arguments held a secret or were too long
)

// Sent reports whether a call with this decision goes to the server.
func (d MCPDecision) Sent() bool { return d != MCPDenied && d != MCPRefused }

// An MCPResult is how a server answered.
type MCPResult string

// The results.
const (
	MCPOK     MCPResult = "ok"
	MCPFailed MCPResult = "failed"
)

// MCPCalled is recorded before a call is sent, so that no crash can hide what was done outside the sandbox.
type MCPCalled struct {
	Call MCPCall `json:"call"`
}

func (e MCPCalled) admit(s State) error {
	if !s.inCall() || e.Call.Result != "" {
		return outOfOrder(e)
	}
	reads := e.Call.Decision == MCPReadOnly || !e.Call.Decision.Sent()
	if !reads && s.Pending.Role() != agent.Implementer {
		return outOfOrder(e)
	}
	return nil
}

func (e MCPCalled) fold(s *State) { s.MCPCalls = appended(s.MCPCalls, e.Call) }

func (e MCPCalled) trees(treeMap) Event { return e }

// MCPAnswered is the server's answer to the last call.
type MCPAnswered struct {
	Result MCPResult `json:"result"`
}

func (e MCPAnswered) admit(s State) error {
	n := len(s.MCPCalls)
	if !s.inCall() || n == 0 || !s.MCPCalls[n-1].Decision.Sent() || s.MCPCalls[n-1].Result != "" {
		return outOfOrder(e)
	}
	return nil
}

func (e MCPAnswered) fold(s *State) {
	if n := len(s.MCPCalls); n > 0 {
		s.MCPCalls = slices.Clone(s.MCPCalls)
		s.MCPCalls[n-1].Result = e.Result
	}
}

func (e MCPAnswered) trees(treeMap) Event { return e }

// inCall reports whether an agent is at work.
func (s State) inCall() bool { return s.Pending != nil && s.Pending.callsAgent() && s.ended == nil }

// WithinStep reports whether an event is recorded in the middle of a step, which goes on after it.
func WithinStep(event Event) bool {
	switch event.(type) {
	case MCPCalled, MCPAnswered, Counted:
		return true
	}
	return false
}
