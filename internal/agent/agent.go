// Package agent runs coding-agent CLIs in the sandbox and reports what came of
// each call in the same terms for every vendor. It also keeps the record of
// vetted profiles and the subscription logins made for landrail.
//
// An API key never enters the sandbox. A login does: the agent can read it.
package agent

import (
	"io"
	"time"

	"github.com/landrail/landrail/internal/agent/adapter"
	"github.com/landrail/landrail/internal/agent/tools"
	"github.com/landrail/landrail/internal/sandbox"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

// A Role is the part that an agent plays in one call.
type Role string

// The roles. What each may write is decided by the caller's mounts.
const (
	Probe       Role = "probe"
	Planner     Role = "planner"
	Advisor     Role = "advisor"
	Implementer Role = "implementer"
	Reviewer    Role = "reviewer"
)

// Roles lists the roles of a run, in the order in which they act.
func Roles() []Role { return []Role{Planner, Advisor, Implementer, Reviewer} }

// A Payer says which account a profile's calls are billed to.
type Payer string

// The payers.
const (
	PayerKey   Payer = "API key"
	PayerLogin Payer = "login"
	PayerOwn   Payer = "own" // the program brings its own credentials
)

// A Call is one prompt for a fresh session of an agent.
type Call struct {
	Profile Profile
	Role    Role
	Prompt  string
	// Images are PNGs that go with the prompt, to a profile that SeesImages.
	Images [][]byte
	// Effort picks the profile's model, and how hard it thinks. "" leaves both alone.
	Effort Effort
	// Ceiling is the dollars that the call may spend before it fails with class
	// Budget; 0 means no ceiling.
	Ceiling float64
	// Pool, if set, is money that the call shares with others, where the broker counts its cost.
	Pool egress.Pool
	// Timeout ends the call with a failure of class Timeout. It must be positive.
	Timeout time.Duration
	// Place gives Dir, Env, Mounts, Hide and Scratch: the workspace and the
	// toolchains. The runner adds the rest.
	Place sandbox.Spec
	// Hosts may be reached besides the agent's own.
	Hosts []string
	// Gate decides on other hosts, and on the agent's permission requests.
	Gate Gate
	// Tools are offered through a bridge that lasts as long as the call.
	Tools []tools.Tool
	// Transcript, if set, gets the raw output, redacted and capped.
	Transcript io.Writer
	// Activity, if set, gets one readable, redacted line for each tool call or
	// message. Calls to it never overlap.
	Activity func(string)
}

// An Outcome is what came of a call. All its text is redacted and bounded.
type Outcome struct {
	Answer   string   `json:"answer,omitempty"`
	Failure  *Failure `json:"failure,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Usage    Usage    `json:"usage,omitzero"`
	// Model is the one that the CLI reported, or else the one that was asked for.
	Model string `json:"model,omitempty"`
	// Denied lists each host:port that the agent was refused.
	Denied []string `json:"denied,omitempty"`
}

type (
	// A Failure says why a call gave no answer.
	Failure = adapter.Failure
	// A Class groups failures by what can be done about them.
	Class = adapter.Class
	// Usage counts a call's tokens and what they cost.
	Usage = adapter.Usage
)

// The classes of failure.
const (
	Quota       = adapter.Quota
	RateLimit   = adapter.RateLimit
	Auth        = adapter.Auth
	Unavailable = adapter.Unavailable
	TurnLimit   = adapter.TurnLimit
	Timeout     = adapter.Timeout
	Budget      = adapter.Budget
	Other       = adapter.Other
)
