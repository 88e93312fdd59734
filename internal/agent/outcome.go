package agent

import "time"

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

// Usage counts a call's tokens and what they cost.
type Usage struct {
	Input  int64 `json:"input"`  // without the cached ones
	Cached int64 `json:"cached"` // input read from the vendor's cache
	Output int64 `json:"output"`
	// CostUSD is nil when the cost is unknown.
	CostUSD *float64 `json:"cost_usd,omitempty"`
	// Partial means that CostUSD leaves out requests whose cost is unknown.
	Partial bool `json:"partial,omitempty"`
}

// A Failure says why a call gave no answer.
type Failure struct {
	Class   Class  `json:"class"`
	Message string `json:"message"`
	// ResetsAt is when a limit ends, or zero if the vendor did not say.
	ResetsAt time.Time `json:"resets_at,omitzero"`
}

// A Class groups failures by what can be done about them.
type Class string

// The classes of failure.
const (
	Quota         Class = "quota"          // a plan's allowance or the account's credit is spent
	RateLimit     Class = "rate_limit"     // too many requests just now
	Auth          Class = "auth"           // the key or login was refused
	Unavailable   Class = "unavailable"    // the vendor is down or cannot be reached
	TurnLimit     Class = "turn_limit"     // the CLI's own ceiling on turns or spending
	Timeout       Class = "timeout"        // the call outlasted its time
	Budget        Class = "budget"         // the run's dollar ceiling was reached
	ResourceLimit Class = "resource_limit" // its sandbox passed a limit on memory or processes
	Other         Class = "other"
)
