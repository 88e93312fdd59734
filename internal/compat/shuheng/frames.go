package shuheng

import (
	"encoding/json"
	"time"
)

// The replies are Shuheng's, in their keys and in every word that a client can
// compare. Ours alone are the id and a task's summary.
const (
	gatewaySchema   = "shuheng.agent_gateway.v1"
	directorySchema = "shuheng.agent_directory.v1"
	sentSchema      = "a2a.message_send_response.v1"
	taskSchema      = "shuheng.gateway.task_status.v1"
	endpoint        = "agent-mail://inbox"
)

// The codes of an error frame.
const (
	invalidRequest    = "invalid_request"
	unsupportedAction = "unsupported_action"
	dispatchRejected  = "dispatch_rejected"
	notFound          = "not_found"
	operationFailed   = "operation_failed"
)

// A refusal is an error that is fit for the client to read.
type refusal struct {
	Text string `json:"error"`
	Code string `json:"code"`
}

func (r *refusal) Error() string { return r.Text }

func invalid(text string) *refusal { return &refusal{Text: text, Code: invalidRequest} }

// unsupported has the very text that Shuheng's own client looks for.
var unsupported = &refusal{Text: "Unsupported gateway action.", Code: unsupportedAction}

// A header starts every reply.
type header struct {
	Schema string          `json:"schema_version"`
	ID     json.RawMessage `json:"id,omitempty"`
}

func (h *header) answers(id json.RawMessage) { h.ID = id }

type reply interface{ answers(id json.RawMessage) }

type errorFrame struct {
	header
	Status string `json:"status"`
	refusal
}

type statusFrame struct {
	header
	Status    string   `json:"status"`
	Transport string   `json:"transport"`
	Uptime    int      `json:"uptime_seconds"`
	Owner     string   `json:"owner"`
	Channel   channel  `json:"channel"`
	Actions   []Action `json:"supported_actions"`
}

type channel struct {
	Transport string `json:"transport"`
	Framing   string `json:"framing"`
}

type directoryFrame struct {
	header
	Updated  string          `json:"updated_at"`
	Purpose  string          `json:"purpose"`
	Policy   discoveryPolicy `json:"discovery_policy"`
	Endpoint string          `json:"message_endpoint"`
	Counts   counts          `json:"counts"`
	Roles    []entry         `json:"roles"`
	Agents   []entry         `json:"agents"`
}

type discoveryPolicy struct {
	Scope              string `json:"external_scope"`
	ContextExposed     bool   `json:"context_exposed"`
	PermissionsExposed bool   `json:"permission_matrix_exposed"`
	AutoDispatch       bool   `json:"auto_dispatch"`
}

type counts struct {
	Roles  int `json:"roles"`
	Agents int `json:"agents"`
	Total  int `json:"total"`
}

type identity struct {
	ID   string `json:"agent_id"`
	Name string `json:"name"`
	Role string `json:"role"`
}

type entry struct {
	identity
	Kind     string  `json:"kind"`
	Purpose  string  `json:"purpose"`
	Status   string  `json:"status"`
	Delivery address `json:"delivery"`
}

type address struct {
	Endpoint     string `json:"endpoint"`
	Target       string `json:"target"`
	AutoDispatch bool   `json:"auto_dispatch"`
}

type sentFrame struct {
	header
	Accepted   bool     `json:"accepted"`
	Status     string   `json:"status"`
	Target     string   `json:"target"`
	Agent      identity `json:"agent"`
	Task       string   `json:"task_id"`
	ApprovalID string   `json:"approval_id"`
	Delivery   delivery `json:"delivery"`
	Error      string   `json:"error"` // always empty: a refusal is an error frame
}

type delivery struct {
	Mode         string `json:"mode"`
	AutoDispatch bool   `json:"auto_dispatch"`
}

type taskFrame struct {
	header
	Status     string   `json:"status"`
	Task       string   `json:"task_id"`
	TaskStatus string   `json:"task_status"`
	Assigned   string   `json:"assigned_agent"`
	Updated    string   `json:"updated_at"`
	Approval   approval `json:"approval"`
	Artifacts  []string `json:"artifact_refs"` // always empty
	Summary    string   `json:"summary"`
}

type approval struct {
	Required bool   `json:"required"`
	ID       string `json:"id"`
	Status   string `json:"status"`
}

func stamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }
